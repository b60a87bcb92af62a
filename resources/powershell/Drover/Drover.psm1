foreach ($part in 'CommandLine', 'Records', 'Jobs', 'Tasks', 'Nodes', 'Cluster', 'History') {
    . (Join-Path $PSScriptRoot "$part.ps1")
}
