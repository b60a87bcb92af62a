import type { AllocationRow, PartitionRow } from '../../../core/contract/api/slurm.ts';
import type { Subject } from '../../app/actions.ts';

export const partitionSubject: Subject<PartitionRow> = {
  noun: 'partition',
  key: ({ name }) => name,
  title: ({ name }) => `Partition ${name}`,
};

export const allocationSubject: Subject<AllocationRow> = {
  noun: 'allocation',
  key: ({ id }) => id,
  title: ({ id }) => `Allocation ${id}`,
};
