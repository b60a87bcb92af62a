function Format-SqlTime([datetime] $Time) {
    $Time.ToUniversalTime().ToString('yyyy-MM-dd HH:mm:ss.fff', [cultureinfo]::InvariantCulture)
}

function ConvertFrom-SqlTime([string] $Text) {
    if ($Text) { [datetime]::Parse($Text, [cultureinfo]::InvariantCulture, 'AssumeUniversal') }
}

function Get-HpcJobHistory {
    <# .SYNOPSIS
    Gets a record for each time that a job ended, from StartDate on and before EndDate. #>
    [CmdletBinding()]
    param([datetime] $StartDate, [datetime] $EndDate, [string] $Scheduler)
    $bounds = @(
        if ($StartDate) { "AND EventTime >= '$(Format-SqlTime $StartDate)'" }
        if ($EndDate) { "AND EventTime < '$(Format-SqlTime $EndDate)'" }
    )
    $pageSize, $last = 5000, 0
    do {
        $query = "SELECT *, State AS Event, KernelCpuTime + UserCpuTime AS CpuTime FROM JobHistoryView
            WHERE JobHistoryID > $last $bounds ORDER BY JobHistoryID LIMIT $pageSize"
        $rows = @(Read-Drover 'sql', $query $Scheduler)
        foreach ($row in $rows) {
            $record = ConvertTo-Record $row JobHistory
            foreach ($name in 'EventTime', 'SubmitTime', 'StartTime') { $record.$name = ConvertFrom-SqlTime $record.$name }
            $record | Add-Member -PassThru EndTime $record.EventTime
            $last = $row.JobHistoryID
        }
    } while ($rows.Count -eq $pageSize)
}
