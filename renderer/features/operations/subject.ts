import type { OperationRow } from '../../../core/contract/api/logs.ts';
import type { Subject } from '../../app/actions.ts';

export const operationSubject: Subject<OperationRow> = {
  noun: 'operation',
  key: (operation) => operation.id,
  title: (operation) => `Operation ${operation.id}`,
};
