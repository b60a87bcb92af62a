# Scripts for HPC Pack begin by adding its snap-in. PowerShell 7 has no snap-ins, so the call finds these functions and
# imports the module. In Windows PowerShell they hide the built-in cmdlets, and pass other snap-ins on to those.

function Invoke-SnapInCommand($Cmdlet, [string[]] $Names, [switch] $Emit, [hashtable] $Switches) {
    $builtIn = Get-Command $Cmdlet.MyInvocation.MyCommand.Name -CommandType Cmdlet -ErrorAction Ignore
    foreach ($name in $Names) {
        $isHpc = 'Microsoft.HPC' -like $name
        if ($isHpc -and $Emit) { [pscustomobject] @{ Name = 'Microsoft.HPC'; Description = 'The cmdlets of HPC Pack, for a Drover cluster.' } }
        if ($name -eq 'Microsoft.HPC') { continue }
        if ($builtIn) { & $builtIn -Name $name @Switches }
        elseif (-not $isHpc) { Write-DroverError $Cmdlet "There is no snap-in $name." 'not-found' }
    }
}

function Add-PSSnapin {
    [CmdletBinding()]
    param([Parameter(Mandatory, Position = 0, ValueFromPipelineByPropertyName)] [string[]] $Name, [switch] $PassThru)
    process { Invoke-SnapInCommand $PSCmdlet $Name -Emit:$PassThru @{ PassThru = $PassThru } }
}

function Remove-PSSnapin {
    [CmdletBinding()]
    param([Parameter(Mandatory, Position = 0, ValueFromPipelineByPropertyName)] [string[]] $Name, [switch] $PassThru)
    process { Invoke-SnapInCommand $PSCmdlet $Name -Emit:$PassThru @{ PassThru = $PassThru } }
}

function Get-PSSnapin {
    [CmdletBinding()]
    param([Parameter(Position = 0)] [string[]] $Name = '*', [switch] $Registered)
    Invoke-SnapInCommand $PSCmdlet $Name -Emit @{ Registered = $Registered }
}
