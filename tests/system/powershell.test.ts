import { expect, test } from 'vitest';
import { aPowerShell } from '../support/powershell.ts';
import { aUser } from '../support/users.ts';

test('jobs and tasks go down a pipeline', async (context) => {
  const [, run] = await aPowerShell(context);
  const emitted = await run(`
    $job = New-HpcJob -Name Tiles -Priority AboveNormal -NumCores 1-2 |
      Add-HpcTask -Name cut -Parametric -Start 2 -End 6 -Increment 2 -CommandLine 'echo tile *' |
      Add-HpcTask -Depend cut -CommandLine 'exit 3' | Submit-HpcJob | Wait-HpcJob
    $job | Select-Object Id, State, Priority, NumberOfTasks
    $job.EndTime -is [datetime]
    ($job | Get-HpcTask -State Failed).ExitCode
    (Get-HpcTask -JobId 1 -TaskId 1 -SubTaskId 3).Output
    $held = New-HpcJob -HoldUntil (Get-Date).AddHours(1) | Add-HpcTask -CommandLine true | Submit-HpcJob
    $held.PendingReason -like 'It is held until*'
    (@($job; Get-HpcJob) | Stop-HpcJob -Message 'Not needed' -PassThru -ErrorAction SilentlyContinue).ErrorMessage
    @(Get-HpcJob).Count
    (Get-HpcJob -State All).Id
    try { Get-HpcJob -Id 9 } catch { "$_" }

    $states = [Microsoft.Hpc.Scheduler.Properties.JobState]
    $job.State -eq $states::Failed -and $job.State -eq 'failed' -and $job.State -gt 'Running' -and $job.Priority -gt 'Normal'
    function Get-Ids([Microsoft.ComputeCluster.CCPPSH.HpcJob[]] $Jobs) { $Jobs.Id -join ',' }
    Get-Ids (Get-HpcJob -State ($states::Failed -bor $states::Canceled) -Owner ('LAB' + [char] 92 + $job.Owner))

    @(Get-HpcJob -NodeName Head, absent).Count
    try { Get-HpcJob -NodeName absent } catch { "$_" }

    $sweep = New-HpcJob -HoldUntil (Get-Date).AddHours(1) -CustomProperties 'a=1;b=2' |
      Add-HpcTask -Parametric -End 600 -CommandLine true -WorkDir / | Submit-HpcJob
    $sweep.CustomProperties.Name -join ','
    $sweep | Get-HpcTask | Select-Object -First 1 TotalSubTaskCount, MinCores, WorkDirectory
    $tasks = $sweep | Get-HpcTask -Expand | ForEach-Object { if ($_.SubTaskId % 200 -eq 0) { $_ | Stop-HpcTask }; $_ }
    ($tasks.SubTaskId -join ',') -eq (1..600 -join ',')
    $sweep.Refresh(); $sweep.CanceledTasksCount
    $sweep.Cancel(); "$($sweep.State)"`);
  expect(emitted).toEqual([
    { Id: 1, State: 256, Priority: 3, NumberOfTasks: 4 },
    true,
    3,
    'tile 6\n',
    true,
    expect.stringContaining('Not needed'),
    0,
    1,
    2,
    expect.stringContaining('There is no job 9'),
    true,
    '1,2',
    0,
    'There is no node absent.',
    'a,b',
    { TotalSubTaskCount: 600, MinCores: 1, WorkDirectory: '/' },
    true,
    3,
    'Canceled',
  ]);
});

test('a wait that could not end, and an edit that would drop steps, are refused', async (context) => {
  const [cluster, run] = await aPowerShell(context);
  await cluster.shell('job new && job add 1 /parametric:1-3,7 true');
  const emitted = await run(`
    try { Wait-HpcJob 1 } catch { "$_" }
    try { Set-HpcTask -JobId 1 -TaskId 1 -End 5 } catch { "$_" }`);
  expect(emitted).toEqual([expect.stringContaining('not been submitted'), expect.stringContaining('both -Start')]);
});

test('a script for HPC Pack runs unchanged', async (context) => {
  const [, run] = await aPowerShell(context);
  const emitted = await run(`
    if (-not (Get-PSSnapin Microsoft.HPC -ErrorAction SilentlyContinue)) { throw 'No snap-in' }
    Add-PSSnapin Microsoft.HPC
    Set-StrictMode -Version Latest
    $null -eq (Get-HpcJob -Id 987654 -ErrorAction SilentlyContinue -ErrorVariable missing)
    "$($missing[0].CategoryInfo.Category)"

    $job = New-HpcJob -Name Nightly -Template Default -NodeGroups HeadNodes -MinCoresPerNode 2 -Scheduler localhost
    $null = $job | Add-HpcTask -Type ParametricSweep -End 2 -Command 'exit 3' -WorkDir / -CustomProperties a=1
    $job | Set-HpcJob -MaxCoresPerNode 64 -Priority Normal-15 -AddExcludedNodes head |
      Select-Object MinCoresPerNode, MaxCoresPerNode, ExpandedPriority, ExcludedNodes
    $null = Set-HpcJob $job.Id -ClearExcludedNodes
    Get-HpcTask -JobId 1 -TaskId 1 | Set-HpcTask -Start 2 -End 3 | Select-Object StartValue, EndValue
    $job | Stop-HpcJob
    $null = $job | Submit-HpcJob
    do { Start-Sleep -Milliseconds 20; $job.Refresh() } until ($job.State -eq 'Failed')
    Get-HpcJob -State Failed -BeginSubmitDate (Get-Date).AddHours(-1) |
      Select-Object AllocatedNodes, CurrentAllocation, NodeGroups, FailedTasksCount
    @(Get-HpcJob -State All -EndSubmitDate (Get-Date).AddHours(-1)).Count
    $job | Get-HpcTask | ForEach-Object { "$($_.FullId) $($_.WorkDirectory)" }
    (Get-HpcJob -State All | Out-String) -match 'Id +Name +State[^$]+1 +Nightly +Failed'

    $job | Export-HpcJob -Path job.xml
    try { Export-HpcJob 1 -Path job.xml } catch { "$_" }
    Export-HpcJob 1 -Path job.xml -Force
    Export-HpcTask -JobId 1 -TaskId 1 -Path task.xml
    (New-HpcJob -JobFile job.xml | Add-HpcTask -TaskFile task.xml).NumberOfTasks

    $copy = $job | New-HpcJob -Name Copy -HoldUntil (Get-Date).AddHours(1) | Add-HpcTask -Command true | Submit-HpcJob
    & { $ConfirmPreference = "Medium"; try { $copy | Stop-HpcJob } catch { "It asks first" } }
    & { $ErrorActionPreference = "SilentlyContinue"; Get-HpcJob 987654 }
    Stop-HpcTask -JobId $copy.Id -TaskId 1
    $task = Get-HpcTask -JobId $copy.Id -TaskId 2
    $task.Cancel(); "$($task.State)"
    $task.Requeue(); $task.Submit(); "$($task.State)"
    ($copy | Get-HpcTask -TaskId $task.Id | Get-HpcJob).Name
    try { $task | Stop-HpcJob } catch { "$_" }

    $credential = [pscredential]::new($job.Owner, (ConvertTo-SecureString secret -AsPlainText -Force))
    Set-HpcJobCredential -Credential $credential
    @(Get-HpcJobCredential).Count
    Remove-HpcJobCredential
    @(Get-HpcJobCredential).Count
    try { Set-HpcJobCredential -SoftCard } catch { "$_" }`);
  expect(emitted).toEqual([
    true,
    'ObjectNotFound',
    {
      MinCoresPerNode: 2,
      MaxCoresPerNode: 64,
      ExpandedPriority: 1985,
      ExcludedNodes: expect.stringMatching(/^head$/i),
    },
    { StartValue: 2, EndValue: 3 },
    { AllocatedNodes: 'HEAD', CurrentAllocation: 0, NodeGroups: 'HeadNodes', FailedTasksCount: 2 },
    0,
    '1.1 /',
    '1.1.1 /',
    '1.1.2 /',
    true,
    expect.stringContaining('add -Force'),
    4,
    'It asks first',
    'Canceled',
    'Queued',
    'Copy',
    expect.stringContaining('in place of a job'),
    1,
    0,
    expect.stringContaining('-SoftCard is not supported'),
  ]);
});

test("paths are PowerShell's, settings are read-only, and the session follows its variables", async (context) => {
  const [cluster, run] = await aPowerShell(context);
  const { address, fingerprint } = (await cluster.api('network.listen', { address: '127.0.0.1:0' }))!;
  await aUser(cluster, { name: 'analyst' });
  const emitted = await run(String.raw`
    $job = New-HpcJob -Name Tiles | Add-HpcTask -CommandLine true
    $job | Export-HpcJob -Path .\saved\job.xml
    Test-Path saved/job.xml
    $null = New-PSDrive Saved FileSystem (Resolve-Path saved)
    (New-HpcJob -JobFile Saved:\job.xml).Name
    try { $job | Export-HpcJob -Path Absent:\job.xml } catch { "$_" }

    $task = $job | Get-HpcTask
    $null = $job | Set-HpcJob -Name Maps
    $job.Refresh(); $job.Name
    foreach ($change in { $job.Name = 'x' }, { $job.Priority = 'Highest' }, { $task.CommandLine = 'false' }) {
      try { & $change } catch { "$_" -match 'read-only' }
    }
    try { Set-HpcJobCredential } catch { "$_" }

    $env:CCP_SCHEDULER, $env:DROVER_TOKEN = '${address}', (drover token create nightly --user analyst 2>$null)
    try { Get-HpcJob } catch { "$_" }
    $env:DROVER_FINGERPRINT = '${fingerprint}'
    (New-HpcJob).Owner`);
  expect(emitted).toEqual([
    true,
    'Tiles',
    expect.stringContaining('Cannot find drive'),
    'Maps',
    true,
    true,
    true,
    expect.stringContaining('missing mandatory parameters: Credential'),
    expect.stringContaining('The token was not sent'),
    'analyst',
  ]);
});

test('text stays text, on its way in and out', async (context) => {
  const [cluster, run] = await aPowerShell(context);
  const [name, value] = ['2030-01-02T03:04:05Z', String.raw`"é" $(exit) & %PATH%;B=\ \"`];
  const emitted = await run(`
    $job = New-HpcJob -Name '${name}' -Project '' -JobEnv 'proxy=${value}', 'PROXY=${name}' |
      Add-HpcTask -Name '--help' -CommandLine 'printf %s "$proxy"' | Submit-HpcJob | Wait-HpcJob
    $job.Name -is [string]; $job.Name
    $job | Get-HpcTask | ForEach-Object { $_.Name; $_.Output }
    Set-HpcClusterProperty -Environment 'a=${value}', 'A=${name}'
    (Get-HpcClusterProperty -Environment -Name A).Value`);
  expect(emitted).toEqual([true, name, '--help', value, value, name]);
  expect((await cluster.ended(1)).settings.environment).toEqual({ proxy: value, PROXY: name });
});

test('nodes and cluster parameters are read and set', async (context) => {
  const [, run] = await aPowerShell(context);
  const emitted = await run(`
    Get-HpcNode -Name HE* | Set-HpcNodeState -State Offline | Select-Object NetBiosName, NodeState, ProcessorCores
    (Set-HpcNodeState -Name head -State Online).NodeState
    (Get-HpcNode head).HealthState -eq [Microsoft.ComputeCluster.CCPPSH.NodeHealthState]::OK
    (Get-HpcNode -State ([Microsoft.ComputeCluster.CCPPSH.ClusterNodeState]::Online)).NetBiosName
    Set-HpcClusterProperty -BackfillLookAhead -1 -EnablePools:$true -LicenseTotals solver:2, mesher:1
    (Get-HpcClusterProperty -Parameter -Name BackfillLookAhead, EnablePools, LicenseTotals).Value
    try { Set-HpcClusterProperty -SpoolDir x } catch { "$_" }`);
  expect(emitted).toEqual([
    { NetBiosName: 'HEAD', NodeState: 'Offline', ProcessorCores: 4 },
    'Online',
    true,
    'HEAD',
    -1,
    true,
    'solver:2,mesher:1',
    expect.stringContaining('SpoolDir is not supported'),
  ]);
});

test('history is found by local times, and how long it is kept can be set', async (context) => {
  const [cluster, run] = await aPowerShell(context);
  await cluster.ended(await cluster.submit([{ commandLine: 'true' }], { name: 'first' }));
  await cluster.ended(await cluster.submit([{ commandLine: 'false' }], { name: 'second' }));
  const emitted = await run(`
    $all = Get-HpcJobHistory -StartDate (Get-Date).AddHours(-1) -EndDate (Get-Date).AddHours(1)
    $all | Select-Object JobId, Event, NumberOfTasks
    $all[0].EndTime -eq ($all[0] | Get-HpcJob).EndTime
    (Get-HpcJobHistory -StartDate $all[1].EventTime).Name
    (Get-HpcJobHistory -EndDate $all[1].EventTime).Name
    (Get-HpcClusterProperty -Parameter -Name AllocationHistoryTtl).Value
    Set-HpcClusterProperty -AllocationHistoryTtl 6
    Get-HpcClusterProperty -Parameter -Name AllocationHistoryTtl | Select-Object Name, Value`);
  expect(emitted).toEqual([
    { JobID: 1, Event: 'Finished', NumberOfTasks: 1 },
    { JobID: 2, Event: 'Failed', NumberOfTasks: 1 },
    true,
    'second',
    'first',
    5,
    { Name: 'AllocationHistoryTtl', Value: 6 },
  ]);
});
