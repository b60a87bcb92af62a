import type { TemplateDetail } from '../../../core/contract/api/policy.ts';
import { namedSubject } from '../../app/named-subject.ts';

export const jobTemplateSubject = namedSubject<TemplateDetail>('job template');
