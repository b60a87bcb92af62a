# The cmdlets run in one "drover --powershell" process, which lasts as long as the module. See core/cli/powershell.

$script:server = $null
$script:serverSettings = ''
# The parameters that name the caller's files, and not those of a node.
$pathParameters = 'Path', 'JobFile', 'TaskFile'
$errorCategories = @{
    'invalid' = 'InvalidArgument'; 'not-found' = 'ObjectNotFound'; 'conflict' = 'InvalidOperation'; 'internal' = 'NotSpecified'
    'unauthenticated' = 'AuthenticationError'; 'forbidden' = 'PermissionDenied'; 'unavailable' = 'ResourceUnavailable'
}

function Stop-DroverServer {
    if (-not $script:server) { return }
    $script:server.StandardInput.Close()
    $script:server.Dispose()
    $script:server = $null
}

function Find-DroverProgram {
    $packaged = Join-Path $PSScriptRoot '../../../bin/drover'
    $found = @(Get-Command drover, $packaged -CommandType Application -ErrorAction Ignore)
    if (-not $found) { throw 'The drover command was not found. Put its folder on PATH.' }
    $found[0].Path
}

# A script may choose another cluster by setting a variable, which only a new process sees.
function Get-DroverServer {
    $settings = "$env:DROVER_HOME|$env:CCP_SCHEDULER|$env:DROVER_TOKEN|$env:DROVER_FINGERPRINT"
    if ($script:server -and -not $script:server.HasExited -and $settings -ceq $script:serverSettings) { return $script:server }
    Stop-DroverServer
    $start = New-Object System.Diagnostics.ProcessStartInfo (Find-DroverProgram), '--powershell'
    $start.UseShellExecute = $false
    $start.RedirectStandardInput = $true
    $start.RedirectStandardOutput = $true
    $script:serverSettings = $settings
    $script:server = [System.Diagnostics.Process]::Start($start)
    $script:server
}

function ConvertTo-DroverValue($Value) {
    if ($null -eq $Value) { return $null }
    if ($Value -is [string]) { return "$Value" }
    if ($Value -is [enum]) { return "$Value".Replace(' ', '') }
    if ($Value -is [switch]) { return $Value.IsPresent }
    if ($Value -is [datetime]) { return ([DateTimeOffset] $Value.ToUniversalTime()).ToUnixTimeMilliseconds() }
    if ($Value -is [ValueType]) { return $Value.PSObject.BaseObject }
    if ($Value -is [pscredential]) { return @{ userName = $Value.UserName; password = $Value.GetNetworkCredential().Password } }
    if ($Value -is [System.Collections.IList]) { return , @(foreach ($item in $Value) { ConvertTo-DroverValue $item }) }
    if ($Value -is [hashtable]) {
        $table = @{}
        foreach ($key in $Value.Keys) { $table["$key"] = ConvertTo-DroverValue $Value[$key] }
        return $table
    }
    $identity = @{}
    foreach ($name in 'Id', 'Name', 'JobId', 'TaskId', 'SubTaskId', 'Scheduler', 'Entries') {
        $property = $Value.PSObject.Properties[$name]
        if ($property) { $identity[$name] = ConvertTo-DroverValue $property.Value }
    }
    $identity
}

# Reads a whole answer before it returns, since the next cmdlet of a pipeline uses the same process.
function Send-DroverRequest([hashtable] $Request, $Cmdlet) {
    $process = Get-DroverServer
    $Request.folder = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    $line = ConvertTo-Json $Request -Compress -Depth 6
    $isAnswered = $false
    try {
        while (-not $isAnswered) {
            $bytes = [System.Text.Encoding]::UTF8.GetBytes("$line`n")
            $process.StandardInput.BaseStream.Write($bytes, 0, $bytes.Length)
            $process.StandardInput.BaseStream.Flush()
            $reading = $process.StandardOutput.ReadLineAsync()
            # A short wait at a time lets Ctrl+C through.
            while (-not $reading.Wait(200)) { }
            if ($null -eq $reading.Result) { throw 'The drover command ended before it answered.' }
            $answer = [System.Management.Automation.PSSerializer]::Deserialize($reading.Result)
            $isAnswered = $null -ne $answer.PSObject.Properties['Results']
            if (-not $isAnswered) { $line = "$($Cmdlet.ShouldProcess($answer.Target, $answer.Action))".ToLowerInvariant() }
        }
    }
    finally { if (-not $isAnswered) { Stop-DroverServer } }
    $answer
}

# As PowerShell's own cmdlets do, this takes ~, its drives, and backslashes on Linux.
function Resolve-DroverPath($Cmdlet, [string[]] $Paths) {
    foreach ($path in $Paths) { if ($path) { $Cmdlet.GetUnresolvedProviderPathFromPSPath($path) } else { $path } }
}

function Write-DroverError($Cmdlet, [string] $Message, [string] $Code) {
    $exception = [InvalidOperationException]::new($Message)
    $Cmdlet.WriteError([System.Management.Automation.ErrorRecord]::new($exception, $Code, $errorCategories[$Code], $null))
}

function Invoke-DroverCmdlet($Cmdlet, [string] $Name, $Parameters) {
    # A module does not inherit the preferences of the calling script, such as those that its own -WhatIf has set.
    foreach ($preference in 'WhatIfPreference', 'ConfirmPreference', 'ErrorActionPreference', 'WarningPreference') {
        $ExecutionContext.SessionState.PSVariable.Set($preference, $Cmdlet.SessionState.PSVariable.GetValue($preference))
    }
    $given = @{}
    foreach ($key in $Parameters.Keys) {
        $value = $Parameters[$key]
        if ($key -in $pathParameters) {
            try { $value = Resolve-DroverPath $Cmdlet $value }
            catch { return Write-DroverError $Cmdlet $_.Exception.GetBaseException().Message 'not-found' }
        }
        $given[$key] = ConvertTo-DroverValue $value
    }
    $request, $rest = @{ cmdlet = $Name; given = $given }, $null
    try {
        do {
            $answer = Send-DroverRequest $request $Cmdlet
            $rest = $answer.Rest
            Write-DroverResult $Cmdlet $answer.Results
            $request = @{ rest = $rest }
        } while ($rest)
    }
    # A pipeline may end early, as with Select-Object -First.
    finally { if ($rest -and $script:server) { $null = Send-DroverRequest @{ rest = $rest; discard = $true } } }
}

function Write-DroverResult($Cmdlet, $Results) {
    foreach ($result in $Results) {
        if ($result.PSObject.Properties['Error']) { Write-DroverError $Cmdlet $result.Error $result.Code }
        elseif ($result.PSObject.Properties['Warning']) { $Cmdlet.WriteWarning($result.Warning) }
        else { ConvertTo-DroverObject $result }
    }
}

$ExecutionContext.SessionState.Module.OnRemove = { Stop-DroverServer }
