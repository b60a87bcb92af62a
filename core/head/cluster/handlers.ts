import type { ParsedInputOf } from '../../contract/api.ts';
import type { clusterMethods } from '../../contract/api/cluster.ts';
import { version } from '../../host/installation.ts';
import { prepareLab } from '../../host/lab.ts';
import { clusterParameters, type ClusterParameters } from '../../model/cluster-parameters.ts';
import { withoutCommands } from '../../model/command-parameters.ts';
import { may } from '../../model/roles.ts';
import type { Directory } from '../access/directory/index.ts';
import type { Sessions } from '../access/sessions.ts';
import { census, type Jobs } from '../jobs/index.ts';
import type { Handlers, Services } from '../kernel/index.ts';
import { checkUnchanged } from '../kernel/revision.ts';
import type { Network } from '../nodes/joining/network.ts';
import type { Nodes } from '../nodes/registry/index.ts';
import { checkParameters } from './parameter-checks.ts';
import { prepareToStop } from './prepare-to-stop.ts';

/** What only the process around the cluster knows or can do. */
export interface HeadProcess {
  sessions: Sessions;
  network: Network;
  /** Returns a new origin at each call. */
  consoleOrigin: () => string;
  /** Ends the process, once the reply under way is sent. */
  exit(): void;
}

function labelOf(parameter: string): string {
  return clusterParameters[parameter as keyof ClusterParameters]?.label ?? parameter;
}

export function clusterHandlers(
  services: Services,
  head: HeadProcess,
  nodes: Nodes,
  jobs: Jobs,
  directory: Directory,
): Handlers<typeof clusterMethods> {
  const { journal, settings, changes, host } = services;
  for (const event of ['parametersChanged', 'environmentChanged'] as const)
    settings.events.on(event, () => changes.announce('cluster', 'jobs', 'pools'));

  async function editParameters(edit: ParsedInputOf<'cluster.editParameters'>, by: string): Promise<void> {
    await checkParameters(edit.changes);
    return journal.change(() => {
      checkUnchanged(labelOf, settings.parameters, edit.ifUnchanged);
      settings.setParameters(edit.changes, by);
    });
  }

  return {
    'cluster.summary': (_, { caller }) => ({
      name: settings.clusterName,
      version,
      caller,
      hasDirectory: Boolean(directory.setup),
      myJobs: jobs.queries.countsByState(caller.name),
      ...census(nodes.all(), jobs),
    }),
    'cluster.changes': ({ since }, { signal }) => changes.since(since, signal),
    'cluster.faults': () => journal.faults.list(),
    'cluster.parameters': (_, { caller }) =>
      may(caller, 'administer') ? settings.parameters : withoutCommands(settings.parameters, '(hidden)'),
    'cluster.setParameters': (changed, { caller }) =>
      editParameters({ changes: changed, ifUnchanged: {} }, caller.name),
    'cluster.editParameters': (edit, { caller }) => editParameters(edit, caller.name),
    'cluster.environment': () => settings.environment,
    'cluster.setEnvironment': (changed, { caller }) =>
      journal.change(() => settings.setEnvironment(changed, caller.name)),
    'cluster.editEnvironment': (edit, { caller }) =>
      journal.change(() => {
        checkUnchanged((name) => `The variable ${name}`, settings.environment, edit.ifUnchanged);
        settings.setEnvironment(edit.changes, caller.name);
      }),
    'cluster.stop': async ({ force }) => {
      await prepareToStop(services, nodes, jobs, force);
      head.exit();
    },
    'cluster.runLab': async (_, { caller }) => {
      const folder = host.folder.file('lab');
      const { settings: labSettings, tasks } = await prepareLab(folder);
      // The files are on this machine only.
      const definition = { settings: { ...labSettings, requestedNodes: [host.settings.name] }, tasks };
      const create = await jobs.submissions.create(caller, definition, true);
      return { folder, jobId: await journal.change(() => create().id) };
    },
  };
}
