import type { AllocationRow, PartitionRow } from '../../../core/contract/api/slurm.ts';
import type { Subject } from '../../app/actions.ts';
import { namedSubject } from '../../app/named-subject.ts';

export const partitionSubject = namedSubject<PartitionRow>('partition');

export const allocationSubject: Subject<AllocationRow> = {
  noun: 'allocation',
  key: ({ id }) => id,
  title: ({ id }) => `Allocation ${id}`,
};
