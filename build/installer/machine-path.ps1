# Adds a folder to the machine's PATH, or removes it, and keeps the %VARIABLES% of the other entries unexpanded.
param([ValidateSet('Add', 'Remove')] [string] $Action, [string] $Folder)
$ErrorActionPreference = 'Stop'

$key = [Microsoft.Win32.Registry]::LocalMachine.OpenSubKey('SYSTEM\CurrentControlSet\Control\Session Manager\Environment', $true)
$entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ -and $_ -ne $Folder })
if ($Action -eq 'Add') { $entries += $Folder }
$key.SetValue('Path', $entries -join ';', 'ExpandString')
