import type { Feature } from '../app/feature.ts';
import { clusterVariables } from './cluster-variables/index.ts';
import { eventViewer } from './event-viewer/index.ts';
import { jobs } from './jobs/index.ts';
import { nodes } from './nodes/index.ts';
import { operations } from './operations/index.ts';
import { reports } from './reports/index.ts';
import { schedulerPolicy } from './scheduler-policy/index.ts';
import { tasks } from './tasks/index.ts';

/** Trees and menus list their items in this order. */
export const features: Feature[] = [
  jobs,
  tasks,
  nodes,
  operations,
  schedulerPolicy,
  clusterVariables,
  reports,
  eventViewer,
];
