import { isDeepStrictEqual } from 'node:util';
import type { NodeTemplate, Step } from '../../../contract/api/provisioning.ts';
import { mergeVariables } from '../../../model/variables/merge.ts';
import type { NodeLifecycle, WorkRequest } from '../lifecycle.ts';
import type { ClusterNode } from '../registry/cluster-node.ts';
import type { Nodes } from '../registry/index.ts';
import type { StepsSpec } from '../registry/node-work.ts';
import type { SourceStamps } from './source-stamps.ts';
import type { NodeTemplates } from './templates.ts';

interface ProvisionerParts {
  nodes: Nodes;
  lifecycle: NodeLifecycle;
  templates: NodeTemplates;
}

function specOf(kind: StepsSpec['kind'], template: NodeTemplate, thenOnline: boolean): StepsSpec {
  const steps = [...(kind === 'provision' ? template.steps : []), ...template.maintenanceSteps];
  return { kind, thenOnline, steps, done: 0, starts: 0 };
}

/** A source file that is gone counts as unchanged, since the node's copy is the only one to be had. */
function isUnchanged(step: Step | undefined, index: number, failed: StepsSpec, stamps: SourceStamps): boolean {
  if (!isDeepStrictEqual(step, failed.steps[index])) return false;
  return step?.type !== 'copy' || !stamps.has(step.source) || stamps.get(step.source) === failed.copied?.[index];
}

/**
 * Chooses the steps of a template that a node needs, and begins them. `assign`, `maintain` and `retry` return the id of
 * the operation.
 */
export class Provisioner {
  readonly #parts: ProvisionerParts;

  constructor(parts: ProvisionerParts) {
    this.#parts = parts;
  }

  assign(node: ClusterNode, template: NodeTemplate, request: WorkRequest): number {
    const spec = { ...specOf('provision', template, template.bringOnline), template: template.name };
    return this.#begin(node, spec, request);
  }

  maintain(node: ClusterNode, template: NodeTemplate, request: WorkRequest): number {
    const thenOnline = node.failedPlan?.thenOnline ?? node.state === 'Online';
    return this.#begin(node, specOf('maintain', template, thenOnline), request);
  }

  /** Starts from the first step that failed, has been edited, or copies a file that has changed. */
  retry(
    node: ClusterNode,
    template: NodeTemplate,
    failed: StepsSpec,
    stamps: SourceStamps,
    request: WorkRequest,
  ): number {
    const spec = specOf(failed.kind, template, failed.kind === 'provision' ? template.bringOnline : failed.thenOnline);
    while (spec.done < failed.done && isUnchanged(spec.steps[spec.done], spec.done, failed, stamps)) spec.done++;
    if (spec.kind === 'provision') {
      // A step that runs again may no longer set what it did.
      const kept = spec.steps.slice(0, spec.done).map((step) => (step.type === 'variables' ? step.variables : {}));
      this.#parts.nodes.update(node, { variables: mergeVariables(...kept) });
    }
    return this.#begin(node, { ...spec, copied: failed.copied }, request);
  }

  #begin(node: ClusterNode, spec: StepsSpec, request: WorkRequest): number {
    this.#parts.nodes.update(node, { failedPlan: null });
    this.#parts.nodes.setProblem(node, 'provisioning', null);
    const name =
      spec.kind === 'provision'
        ? `Assigning template ${spec.template ?? node.template} to node ${node.name}`
        : `Performing maintenance on node ${node.name}`;
    return this.#parts.lifecycle.begin(node, name, spec, request);
  }

  /** Call when a node has connected and its hardware is discovered. */
  provisionIfNew(node: ClusterNode): void {
    if (node.state !== 'Unknown') return;
    const { templates, nodes } = this.#parts;
    const template = templates.find(node.template);
    if (template) return void this.assign(node, template, { by: null });
    const message = `There is no node template named ${node.template}. Give the node one with "drover node assign".`;
    nodes.move(node, 'provision');
    nodes.move(node, 'provisioned');
    nodes.setProblem(node, 'provisioning', { health: 'Error', message });
  }
}
