import type { PoolRow } from '../../../core/contract/api/policy.ts';
import { namedSubject } from '../../app/named-subject.ts';

export const poolSubject = namedSubject<PoolRow>('pool');
