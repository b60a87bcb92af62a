import type { NodeTemplateRow } from '../../../core/contract/api/provisioning.ts';
import { namedSubject } from '../../app/named-subject.ts';

export const nodeTemplateSubject = namedSubject<NodeTemplateRow>('node template');
