import type { JobDefinition } from '../../../contract/api/jobs.ts';
import { templateDefaults, sizedTasks, statedUnit } from '../../../formats/template-xml/item-defaults.ts';
import type { JobSettings } from '../../../model/job-properties.ts';
import { defaultName, type Inheriting, type JobTemplate } from '../../../model/job-template.ts';
import { unitWords } from '../../../model/property.ts';
import { Refusal } from '../../../model/refusal.ts';
import { settingsFrom, type TaskSettings } from '../../../model/task-properties.ts';
import { listed } from '../../../model/wording.ts';
import { describeReason } from '../../../scheduler/reasons/reason-text.ts';
import type { JobRequest } from '../../../scheduler/types.ts';
import { shortListLength } from '../../kernel/steps.ts';
import { coresPerGpuOf } from '../policy/cores-per-gpu.ts';
import { checkLimits, nodeTasksFrom } from '../policy/template-rules.ts';
import { poolOf } from '../policy/templates.ts';
import type { OwnerLimits } from '../queue/owner-limits.ts';
import type { BaseParts } from '../queue/parts.ts';
import { proposalOf, requestFor, type JobProposal } from '../queue/requests.ts';
import { settingsOf, type Job, type JobConfiguration, type JobIdentity } from '../state/job.ts';
import { representatives, representativesInSteps, unendedRepresentatives } from '../state/representatives.ts';
import { checkDependencies } from './dependency-checks.ts';
import { checkTasksFit, checkTaskTypes } from './validation.ts';

type Given = Partial<JobSettings>;

/** What a job is to be configured with, and the tasks that its template adds. */
interface Admitted extends JobConfiguration {
  templateTasks: JobDefinition['tasks'];
}

interface AdmissionParts extends BaseParts {
  ownerLimits: OwnerLimits;
}

const offHeadRule =
  "Work from a task on another node may not run on the head node with the head's own rights, unless the parameter TrustNodesWithHead is set.";

/** Applies a job's template and checks that the job could run, or throws. It changes nothing. A new job has the id 0. */
export class Admission {
  readonly #parts: AdmissionParts;
  /** Long lists of tasks that `prepare` has been through, by their first task, with the few that stand for them. */
  readonly #prepared = new WeakMap<TaskSettings, { all: readonly TaskSettings[]; few: TaskSettings[] }>();

  constructor(parts: AdmissionParts) {
    this.#parts = parts;
  }

  /** For a job that is not submitted yet. It may still break a limit, so that it can be fixed step by step. */
  draft(job: JobIdentity, given: Given, tasks: readonly TaskSettings[]): Admitted {
    if (job.type === 'Admin') return { given, inherited: {}, pool: defaultName, templateTasks: [] };
    const template = this.#templateOf(job, given);
    return { given, inherited: templateDefaults(template, given, tasks), pool: poolOf(template), templateTasks: [] };
  }

  /** Goes through a long list of tasks in steps, after which `admit` is quick for those same tasks. Call it outside a change. */
  async prepare(tasks: readonly TaskSettings[]): Promise<void> {
    if (tasks.length <= shortListLength) return;
    const few = (await representativesInSteps(tasks)).map((task) => ({ ...task, dependsOn: [] }));
    try {
      checkDependencies(tasks);
      this.#prepared.set(tasks[0]!, { all: tasks, few });
    } catch (error) {
      // `admit` refuses them, unless they change first.
      if (!(error instanceof Refusal)) throw error;
    }
  }

  admit(job: JobIdentity, given: Given, tasks: readonly TaskSettings[]): Admitted {
    const prepared = tasks[0] && this.#prepared.get(tasks[0]);
    if (prepared?.all.length === tasks.length && tasks.every((task, index) => task === prepared.all[index])) {
      this.#prepared.delete(tasks[0]!);
      try {
        return this.#admit(job, given, prepared.few);
      } catch (error) {
        // The whole list gives the refusal that has the right task's number.
        if (!(error instanceof Refusal)) throw error;
      }
    }
    return this.#admit(job, given, tasks);
  }

  /** For a queued job that has not started. Its own tasks are checked only against the new settings. */
  readmit(job: Job, given: Given, added: readonly TaskSettings[]): Admitted {
    return this.#admit(job, given, added, job);
  }

  /** For a job that has started. It keeps what it inherited, except for the settings that are changed. */
  amend(job: Job, given: Given, changed: (keyof JobSettings)[]): Admitted {
    const template = job.type === 'Admin' ? undefined : this.#parts.templates.findInForce(job.settings.template);
    const fresh = template ? templateDefaults(template, given, []) : {};
    const isChanged = ([field]: [string, unknown]): boolean => changed.includes(field as keyof JobSettings);
    const inherited: Given = Object.fromEntries([
      ...Object.entries(job.inherited).filter((entry) => !isChanged(entry)),
      ...Object.entries(fresh).filter(isChanged),
    ]);
    // The operator decides what the groups mean, so new groups can break a limit through it.
    const checked = changed.includes('nodeGroups') ? [...changed, 'nodeGroupOp'] : changed;
    if (template) checkLimits(template, { given, settings: settingsOf({ given, inherited }), tasks: [] }, checked);
    return { given, inherited, pool: job.pool, templateTasks: [] };
  }

  /** For a job that has started. Throws if its remaining tasks could not run with this size, or on these nodes. */
  checkCanContinue(job: Job, { given, inherited }: JobConfiguration, changed: (keyof JobSettings)[]): void {
    const settings = settingsOf({ given, inherited });
    const regroups = changed.includes('nodeGroups') || changed.includes('nodeGroupOp');
    if (regroups && settings.nodeGroupOp === 'Uniform' && settings.nodeGroups.length > 1)
      throw new Refusal(
        'conflict',
        `Job ${job.id} has started, so Uniform cannot choose its group. Name one group.`,
        'nodeGroups',
      );
    if (changed.includes('size')) {
      if (settings.size.unit !== job.unit) {
        const units = `${unitWords[job.unit]}s`;
        throw new Refusal('conflict', `Job ${job.id} has started on ${units}. Give its size in ${units}.`, 'size');
      }
      for (const task of unendedRepresentatives(job)) checkTasksFit(settings, job.unit, [task.settings], task.number);
    }
    if (regroups || changed.includes('size') || changed.includes('excludedNodes'))
      this.checkCouldStart({ ...proposalOf(job), settings });
  }

  /** For tasks that join a job which is queued or running. The configuration is the one that it will have with them. */
  checkAdded(job: Job, { given, inherited }: JobConfiguration, added: readonly TaskSettings[]): void {
    const settings = settingsOf({ given, inherited });
    const sized = { ...settings, size: { ...settings.size, unit: job.unit } };
    const own = representatives(job).map((task) => task.settings);
    checkLimits(this.#templateOf(job, settings), { given, settings: sized, tasks: added }, ['size']);
    // The units that a running job holds cannot get more cores.
    const hasGpus = job.unit === 'Gpu' && job.state === 'Running';
    const coresPerGpu = hasGpus ? coresPerGpuOf(settings, own) : settings.coresPerGpu;
    checkTasksFit({ ...settings, coresPerGpu }, job.unit, added, job.tasks.length + 1);
    checkTaskTypes(settings, [...own, ...added]);
    checkDependencies(added, job);
    // One request serves all the tasks of a job that waits. A running job's may fit once its present tasks have ended.
    const waiting = job.state === 'Queued' ? proposalOf(job).tasks : [];
    this.checkCouldStart({ ...proposalOf(job, [...waiting, ...added]), settings });
  }

  /** Throws if the job names a node or a group that does not exist, or could not start even on an empty cluster. */
  checkCouldStart(job: JobProposal): void {
    const { nodes, scheduler, capacityProviders } = this.#parts;
    const { requestedNodes, excludedNodes, nodeGroups, size } = job.settings;
    const named = { requestedNodes, excludedNodes, requiredNodes: job.tasks.flatMap((task) => task.requiredNodes) };
    for (const [field, names] of Object.entries(named)) for (const name of names) nodes.get(name, field);
    for (const group of nodeGroups) nodes.groups.get(group, 'nodeGroups');
    const request = requestFor(this.#parts, job);
    if (size.max !== null && request.requiredNodes.length > size.max) {
      const message = `The tasks require ${listed(request.requiredNodes)}, more nodes than the job's maximum of ${size.max} can cover. Raise the maximum.`;
      throw new Refusal('invalid', message, 'size');
    }
    const jobMinimum = Math.max(size.min ?? 1, request.requiredNodes.length);
    const minUnits = job.tasks.reduce((largest, task) => Math.max(largest, task.size?.min ?? 1), jobMinimum);
    this.#checkCoreLimit(job, request, minUnits);
    const reason = scheduler.neverFits(request, minUnits);
    if (!reason && !this.#needsTemporaryNodes(request, minUnits)) return;
    const providers = reason?.type === 'license' ? [] : capacityProviders();
    if (providers.some((provider) => provider.couldRun(request, minUnits))) return;
    const sentences = [...(reason ? [describeReason(reason)] : []), ...providers.map((provider) => provider.limits())];
    if (job.keepsOffHead) sentences.push(offHeadRule);
    throw new Refusal('invalid', `The job could never start. ${sentences.join(' ')} Ask for less, or add nodes.`);
  }

  /** `queued` is the job if it is in the queue already, with tasks that come before these. */
  #admit(job: JobIdentity, given: Given, newTasks: readonly TaskSettings[], queued?: Job): Admitted {
    const earlier = queued ? representatives(queued) : [];
    const own = [...earlier.map((task) => task.settings), ...newTasks];
    const draft = this.draft(job, given, own);
    if (job.type === 'Admin') return draft;
    const template = this.#templateOf(job, given);
    const templateTasks = nodeTasksFrom(template, own);
    const tasks = [...own, ...templateTasks.map(settingsFrom)];
    const settings = settingsOf(draft);
    checkLimits(template, { given, settings, tasks });
    this.#checkTemplateGroups(template, draft.inherited);

    const unit = draft.inherited.size?.unit ?? statedUnit(given, tasks) ?? 'Core';
    for (const task of earlier) checkTasksFit(settings, unit, [task.settings], task.number);
    checkTasksFit(settings, unit, newTasks, (queued?.tasks.length ?? 0) + 1);
    checkTaskTypes(settings, tasks);
    checkDependencies(newTasks, queued);

    const { id, owner, keepsOffHead } = job;
    for (const parentId of settings.parentJobIds) this.#checkParent(id, parentId, settings.runIfParentFails);
    const { pool } = draft;
    this.checkCouldStart({ id, owner, keepsOffHead, pool, order: 0, settings, unit, tasks: sizedTasks(tasks) });
    this.#parts.ownerLimits.checkMayQueue(job);
    return { ...draft, templateTasks };
  }

  /** A job that runs is exempt, since it keeps its minimum when the limit is lowered. */
  #checkCoreLimit({ id, owner }: JobProposal, request: JobRequest, minUnits: number): void {
    const { registry, scheduler, userLimits } = this.#parts;
    const limit = userLimits.of(owner).cores;
    if (limit === null || registry.live.get(id)?.state === 'Running') return;
    const reason = scheduler.neverFitsWithin(limit, request, minUnits);
    if (reason) throw new Refusal('invalid', `The job could never start. ${describeReason(reason)}`);
  }

  /** The user may have named no group at all, so the refusal says where this one comes from. */
  #checkTemplateGroups({ name }: JobTemplate, { nodeGroups = [] }: Given): void {
    const unknown = nodeGroups.find((group) => !this.#parts.nodes.groups.find(group));
    if (unknown === undefined) return;
    const message = `The job template "${name}" names the node group ${unknown}, which does not exist. Ask an administrator to correct that, or use another template.`;
    throw new Refusal('invalid', message, 'template');
  }

  /** Whether the job fits only thanks to nodes that will leave, and that it did not name. */
  #needsTemporaryNodes(request: JobRequest, minUnits: number): boolean {
    const { nodes, scheduler, capacityProviders } = this.#parts;
    if (capacityProviders().length === 0 || request.requestedNodes.length + request.requiredNodes.length > 0)
      return false;
    const excludedNodes = [
      ...request.excludedNodes,
      ...nodes.all().flatMap(({ name, temporary }) => (temporary ? name : [])),
    ];
    return scheduler.neverFits({ ...request, excludedNodes }, minUnits) !== null;
  }

  #templateOf({ owner }: JobIdentity, { template = defaultName }: Given): JobTemplate & Inheriting {
    const { templates, users } = this.#parts;
    return templates.inForce(templates.open(template, users.find(owner) ?? { name: owner, role: null }, 'SubmitJob'));
  }

  #checkParent(childId: number, id: number, mayFail: boolean): void {
    const { registry } = this.#parts;
    const refuse = (problem: string): never => {
      throw new Refusal('invalid', `Parent job ${id} ${problem}`, 'parentJobIds');
    };
    const parent = registry.peek(id);
    if (!parent) {
      const state = registry.stored.lastEndOf(id) ?? refuse('does not exist.');
      if (state !== 'Finished' && !mayFail)
        refuse(`ended as ${state} and has since been deleted. Remove it from the parent jobs.`);
      return;
    }
    // A Set also visits what is added to it while it is walked.
    const ancestors = new Set([id]);
    if (childId !== 0)
      for (const each of ancestors)
        registry.live.get(each)?.settings.parentJobIds.forEach((next) => ancestors.add(next));
    if (ancestors.has(childId)) refuse('waits for this job in turn, so neither could start.');
    if (parent.state === 'Configuring') refuse('has not been submitted. Submit it first.');
    if (!mayFail && (parent.state === 'Failed' || parent.state === 'Canceled'))
      refuse(`is ${parent.state}, so this job could never start. Requeue the parent first.`);
  }
}
