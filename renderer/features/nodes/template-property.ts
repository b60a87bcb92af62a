import type { NodeTemplateRow } from '../../../core/contract/api/provisioning.ts';
import { choice, type Property } from '../../../core/model/property.ts';
import { namesOf } from './subject.ts';

export function templateProperty(templates: NodeTemplateRow[], initial: string): Property<string> {
  return choice(namesOf(templates), initial, { label: 'Node template', help: 'Its steps provision each node.' });
}
