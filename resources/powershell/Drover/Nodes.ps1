function Get-HpcNode {
    <# .SYNOPSIS
    Gets nodes. Names may hold wildcards. #>
    [CmdletBinding(PositionalBinding = $false)]
    param(
        [Parameter(Position = 0)] [SupportsWildcards()] [string[]] $Name = '*',
        [string[]] $State, [Alias('HealthState')] [string[]] $Health, [string] $GroupName, [string] $Scheduler
    )
    $options = @(ConvertTo-Option $PSBoundParameters @{ State = 'state'; GroupName = 'group' })
    $rows = @(Read-Drover (@('node', 'list') + $options) $Scheduler)
    foreach ($each in $Name) {
        if (-not $options -and -not [WildcardPattern]::ContainsWildcardCharacters($each) -and $rows.name -notcontains $each) {
            throw "There is no node $each."
        }
    }
    $renamed = @{ state = 'NodeState'; health = 'NodeHealth'; cores = 'ProcessorCores'; memoryMb = 'Memory' }
    foreach ($row in $rows) {
        if (-not ($Name | Where-Object { $row.name -like $_ }) -or ($Health -and $row.health -notin $Health)) { continue }
        ConvertTo-Record $row Node $renamed | Add-Member -PassThru NetBiosName $row.name
    }
}

function Set-HpcNodeState {
    <# .SYNOPSIS
    Brings nodes online or takes them offline. A node that is in that state already is left as it is. #>
    [CmdletBinding(PositionalBinding = $false, SupportsShouldProcess)]
    param(
        [Parameter(ValueFromPipeline)] [psobject[]] $Node,
        [Parameter(Position = 0)] [SupportsWildcards()] [string[]] $Name,
        [Parameter(Mandatory)] [ValidateSet('Online', 'Offline')] [string] $State,
        [switch] $Force, [switch] $Async, [string] $Scheduler
    )
    begin { $names = @($Name | Where-Object { $_ }) }
    process { foreach ($each in $Node) { $names += if ($each -is [string]) { $each } else { $each.NetBiosName } } }
    end {
        if (-not $names) {
            if ($MyInvocation.ExpectingInput) { return }
            throw 'No node is named. Pipe one in, or give -Name.'
        }
        $find = { Get-HpcNode -Name $names -Scheduler $Scheduler }
        $due = @(& $find | Where-Object { $_.NodeState -ne $State -and $PSCmdlet.ShouldProcess($_.Name, $State) })
        $words = @('node', $State; if ($Force -and $State -eq 'Offline') { '--force=true' }; '--') + $due.Name
        if ($due) { $null = Invoke-Drover $words $Scheduler }
        while ($due -and -not $Async -and (& $find).NodeState -contains 'Draining') { Start-Sleep -Milliseconds 500 }
        & $find
    }
}
