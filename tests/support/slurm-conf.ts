export interface SlurmSize {
  nodes: number;
  cpus: number;
}

/** The fastest settings that we found for a sweep of short jobs, so that the benchmark meets Slurm at its best. */
export function slurmConf(folder: string, { cpus }: SlurmSize, [controllerPort, ...nodePorts]: number[]): string {
  const nodes = nodePorts.map(
    (port, index) =>
      `NodeName=n${index + 1} NodeHostname=localhost NodeAddr=127.0.0.1 Port=${port} CPUs=${cpus} RealMemory=4000`,
  );
  return `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=${controllerPort}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=${folder}/munge.socket
MailProg=/bin/true
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool-%n
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd-%n.pid
SlurmctldLogFile=${folder}/slurmctld.log
SlurmdLogFile=${folder}/slurmd-%n.log
SlurmctldDebug=error
SlurmdDebug=error
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
ReturnToService=2
SlurmdParameters=config_overrides
MaxJobCount=50000
MaxArraySize=20001
MinJobAge=5
SchedulerType=sched/builtin
# A job that came before its nodes had registered would wait a minute for the usual sched_interval.
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=2
# With any Epilog, a job's end triggers scheduling. Without one, free cores wait for a timer.
Epilog=/bin/true
EpilogMsgTime=1
${nodes.join('\n')}
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
`;
}
