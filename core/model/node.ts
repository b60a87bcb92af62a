import { text } from './property.ts';

export const nodeStates = ['Unknown', 'Provisioning', 'Offline', 'Starting', 'Online', 'Draining'] as const;
/** The state that the administrator chose for a node. Whether the node works is told by its health. */
export type NodeState = (typeof nodeStates)[number];

export const nodeHealths = ['OK', 'Warning', 'Error', 'Transitional', 'Unapproved'] as const;
export type NodeHealth = (typeof nodeHealths)[number];

/** How a node holds tasks to their memory limits, with the words for it. */
const memoryControls = { cgroup: 'cgroup v2', jobObject: 'Job Objects', sampling: 'Sampling' } as const;
export type MemoryControl = keyof typeof memoryControls;

export function memoryControlText(control: MemoryControl | undefined): string {
  return control ? memoryControls[control] : 'None';
}

export interface Hardware {
  platform: 'linux' | 'windows';
  /** The operating system's name and version. */
  system: string;
  processor: string;
  cpuSpeedMhz: number;
  sockets: number;
  cores: number;
  memoryMb: number;
  /** Absent in hardware that release 0.1.0 discovered. */
  memoryControl?: MemoryControl;
  /** The name of each GPU, in the order of their device numbers. */
  gpus: string[];
  /** The encoding of console programs' output, on Windows. */
  codePage?: number;
}

export interface Metrics {
  cpuPercent: number;
  memoryUsedMb: number;
  diskFreeMb: number;
  diskTotalMb: number;
  diskBytesPerSecond: number;
  networkBytesPerSecond: number;
}

export const offlineReasonLength = 256;

/** What administrators write down about a node. Neither affects scheduling. */
export const nodeProperties = {
  description: text(1024, '', { label: 'Description', help: 'What the node is for.', options: ['description'] }),
  location: text(1024, '', {
    label: 'Location',
    help: 'Where it stands, as \\DATACENTER\\RACK\\CHASSIS. The last parts may be left out.',
    options: ['location'],
  }),
};

export const defaultNodeTemplate = 'Default';

/** Node and group names are compared without case, as in HPC Pack. */
export function nameKey(name: string): string {
  return name.toLowerCase();
}

/** Names go into CCP_NODES, host files and lists with commas, so they hold no separator. */
export const nodeNamePattern = /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,63}$/u;

export const nodeNameRule = 'up to 64 letters, digits, dots, dashes and underscores';

export type NodeStep = 'provision' | 'provisioned' | 'online' | 'drain' | 'drained' | 'restart' | 'restarted';

/** The state after a step, or null where the step is not allowed. */
export function nextNodeState(state: NodeState, step: NodeStep): NodeState | null {
  switch (step) {
    case 'provision':
      return state === 'Unknown' || state === 'Offline' ? 'Provisioning' : null;
    case 'provisioned':
      return state === 'Provisioning' ? 'Offline' : null;
    case 'online':
      return state === 'Offline' || state === 'Draining' ? 'Online' : null;
    case 'drain':
      return state === 'Online' ? 'Draining' : null;
    case 'drained':
      return state === 'Draining' ? 'Offline' : null;
    case 'restart':
      return state === 'Offline' ? 'Starting' : null;
    case 'restarted':
      return state === 'Starting' ? 'Offline' : null;
  }
}
