import { createContext, use } from 'react';
import { may, type Permission } from '../../core/model/roles.ts';
import type { Action, ClusterFacts } from './actions.ts';
import type { Feature, View } from './feature.ts';

/** The views and actions are those that the user has the permission for. */
export interface ConsoleState extends ClusterFacts {
  features: Feature[];
  views: View[];
  actions: Action[];
}

export const ConsoleContext = createContext<ConsoleState | null>(null);

export function useConsole(): ConsoleState {
  return use(ConsoleContext)!;
}

export function useMay(permission: Permission): boolean {
  return may(useConsole().summary.caller, permission);
}
