function ConvertTo-Property([string] $Name, $Value) {
    [pscustomobject] @{ PSTypeName = 'Drover.Property'; Name = $Name; Value = $Value }
}

function ConvertFrom-PairList([object[]] $List) {
    for ($at = 0; $at -lt $List.Count; $at += 2) { ConvertTo-Property (Read-Text $List[$at]) (Read-Text $List[$at + 1]) }
}

function Read-Parameter([string] $Scheduler) {
    foreach ($field in (Read-Drover 'cluscfg', 'listparams' $Scheduler).PSObject.Properties) {
        $value = if ($field.Value -is [array]) {
            @(ConvertFrom-PairList $field.Value | ForEach-Object { "$($_.Name):$($_.Value)" }) -join ','
        }
        else { Read-Text $field.Value }
        ConvertTo-Property $field.Name $value
    }
}

function Get-HpcClusterProperty {
    <# .SYNOPSIS
    Gets the cluster's parameters, the variables that it gives every task, or both. #>
    [CmdletBinding(PositionalBinding = $false)]
    param([switch] $Parameter, [switch] $Environment, [Parameter(Position = 0)] [SupportsWildcards()] [string[]] $Name = '*', [string] $Scheduler)
    $properties = @(
        if ($Parameter -or -not $Environment) { Read-Parameter $Scheduler }
        if ($Environment -or -not $Parameter) {
            ConvertFrom-PairList @(ConvertFrom-DroverJson (ConvertTo-PairList (Invoke-Drover 'cluscfg', 'listenvs' $Scheduler)))
        }
    )
    foreach ($pattern in $Name) {
        $found = @($properties | Where-Object { $_.Name -like $pattern })
        if (-not $found -and -not [WildcardPattern]::ContainsWildcardCharacters($pattern)) { throw "The cluster has no property $pattern." }
        $found
    }
}

function Set-HpcClusterProperty {
    <# .SYNOPSIS
    Sets cluster parameters, each as -Name value, and with -Environment the variables of every task.
    .EXAMPLE
    Set-HpcClusterProperty -AllocationHistoryTtl 6 -Environment 'SCRATCH=/scratch', 'OLD=' #>
    [CmdletBinding(PositionalBinding = $false, SupportsShouldProcess)]
    param([string[]] $Environment, [string] $Scheduler, [Parameter(ValueFromRemainingArguments)] [object[]] $Parameters)
    # The head declares the parameters, so they are passed on by name and checked there.
    $pairs = @(
        for ($at = 0; $at -lt $Parameters.Count; $at += 2) {
            if ("$($Parameters[$at])" -notmatch '^-(\w+):?$' -or $at + 1 -ge $Parameters.Count) {
                throw "Write each parameter as -Name value. Check '$($Parameters[$at])'."
            }
            "$($Matches[1])=$($Parameters[$at + 1] -join ',')"
        }
    )
    if (-not $pairs -and -not $Environment) { throw 'Nothing is to be set. Give a parameter, as in -SchedulingMode Balanced.' }
    if (-not $PSCmdlet.ShouldProcess('the cluster')) { return }
    if ($pairs) { $null = Invoke-Drover (@('cluscfg', 'setparams', '--') + $pairs) $Scheduler }
    if ($Environment) { $null = Invoke-Drover (@('cluscfg', 'setenvs', '--') + $Environment) $Scheduler }
}
