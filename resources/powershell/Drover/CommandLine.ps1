# How the cmdlets call the drover command and read its JSON.

$utf8 = New-Object System.Text.UTF8Encoding $false
$jsonString = '"(?:[^"\\]|\\.)*"'

# The words travel as JSON on standard input. Windows PowerShell and cmd would each rewrite their quotes.
function Invoke-Drover([string[]] $Words, [string] $Scheduler) {
    $ErrorActionPreference = 'Stop'
    $start = New-Object System.Diagnostics.ProcessStartInfo -Property @{
        FileName               = @(Get-Command drover -CommandType Application)[0].Path
        Arguments              = '--words-from-stdin'
        WorkingDirectory       = (Get-Location -PSProvider FileSystem).ProviderPath
        UseShellExecute        = $false
        RedirectStandardInput  = $true
        RedirectStandardOutput = $true
        RedirectStandardError  = $true
        StandardOutputEncoding = $utf8
        StandardErrorEncoding  = $utf8
    }
    $common = @('--json=true'; if ($Scheduler) { "--scheduler=$Scheduler" })
    $bytes = $utf8.GetBytes((ConvertTo-Json -Compress -InputObject ([string[]] ($common + $Words))))
    $process = [System.Diagnostics.Process]::Start($start)
    try {
        $process.StandardInput.BaseStream.Write($bytes, 0, $bytes.Length)
        $process.StandardInput.Close()
        $output = $process.StandardOutput.ReadToEndAsync()
        $complaint = $process.StandardError.ReadToEndAsync()
        # A short wait at a time lets Ctrl+C through.
        while (-not $process.WaitForExit(200)) { }
        # "job wait" answers and exits with 1 when the job failed, which is no failure of the call.
        if ($process.ExitCode -ne 0 -and -not $output.Result) { throw $complaint.Result.Trim() }
        $output.Result
    }
    finally {
        if (-not $process.HasExited) { $process.Kill() }
        $process.Dispose()
    }
}

# Names that differ only in case, such as http_proxy and HTTP_PROXY, cannot be properties of one object.
function ConvertTo-PairList([string] $Json) {
    '[' + ([regex]::Matches($Json, "$jsonString|\d+").Value -join ',') + ']'
}

# PowerShell 7 turns any text that looks like a date into one. A NUL, which no text holds, prevents that until Read-Text.
function ConvertFrom-DroverJson([string] $Json) {
    $maps = "(?<=""(?:environment|customProperties|licenses|LicenseTotals)"":)\{(?:$jsonString|[^""}])*\}"
    $flat = [regex]::Replace($Json, $maps, { param($map) ConvertTo-PairList $map.Value })
    $guarded = $flat -replace '(?<="[:,]|\[)"(?=\d{4}-\d\d-\d\dT|/Date\()', '"\u0000'
    # Windows PowerShell emits an array as one object; a variable unrolls it.
    $parsed = ConvertFrom-Json $guarded
    $parsed
}

function Read-Text($Value) {
    if ($Value -is [string]) { $Value.TrimStart([char] 0) } else { $Value }
}

function Read-Drover([string[]] $Words, [string] $Scheduler) {
    ConvertFrom-DroverJson (Invoke-Drover $Words $Scheduler)
}

# Takes NAME=VALUE. The quotes keep a semicolon in the value from starting another variable.
function ConvertTo-Variable([string] $Pair) {
    $name, $value = $Pair -split '=', 2
    if ($value -match '^"|;') { $name + '="' + $value.Replace('"', '""') + '"' } else { $Pair }
}

# The options for those of a cmdlet's parameters that were given. $Names maps each parameter to its option.
function ConvertTo-Option($Given, [hashtable] $Names) {
    foreach ($parameter in @($Given.Keys | Where-Object { $Names.ContainsKey($_) })) {
        $option, $value = $Names[$parameter], $Given[$parameter]
        if ($option -in 'env', 'jobenv', 'customproperties') {
            foreach ($pair in $value) { "--$option=$(ConvertTo-Variable $pair)" }
        }
        elseif ($value -is [datetime]) { "--$option=$($value.ToUniversalTime().ToString('s'))Z" }
        else { "--$option=$($value -join ',')" }
    }
}
