import { mayActOn } from '../../core/model/roles.ts';
import { counted } from '../../core/model/wording.ts';
import type { Action, ClusterFacts, Command, Icon, Subject } from './actions.ts';
import { attempt } from './attempt.ts';
import type { ConsoleState } from './console-context.ts';

/** An action as it stands now, ready for a menu, a pane or a button. */
export interface Offer {
  id: string;
  label: string;
  icon?: Icon;
  section?: string;
  shortcut?: string;
  opens?: boolean;
  enabled: boolean;
  checked?: boolean;
  choose: () => void;
}

export function commandOffers(actions: Action[], facts: ClusterFacts, wanted: (command: Command) => boolean): Offer[] {
  return actions
    .filter((action): action is Command => !('subject' in action) && wanted(action))
    .map((command) => ({
      ...command,
      enabled: command.enabled?.(facts) ?? true,
      checked: command.checked?.(facts),
      choose: () => void attempt(() => command.run(facts)),
    }));
}

/** These end every list, whichever features their actions come from. */
const lastSections: (string | undefined)[] = ['removal', 'pivot'];

export function rowOffers<Row>({ actions, summary }: ConsoleState, subject: Subject<Row>, rows: Row[]): Offer[] {
  const ordered = actions.toSorted((a, b) => lastSections.indexOf(a.section) - lastSections.indexOf(b.section));
  return ordered.flatMap((action) => {
    if (!('subject' in action) || action.subject !== subject) return [];
    const { forOthers } = action;
    const allowed = (row: Row): boolean =>
      !forOthers || mayActOn(summary.caller, subject.owner?.(row) ?? '', forOthers);
    const fitting = rows.filter((row) => allowed(row) && (action.appliesTo?.(row) ?? true));
    return {
      ...action,
      enabled: fitting.length > 0 && (!action.single || rows.length === 1),
      choose: () => void attempt(() => action.run(fitting as [Row, ...Row[]])),
    };
  });
}

/** `Job 12`, or `3 jobs`. */
export function titleOf<Row>(subject: Subject<Row>, rows: Row[]): string {
  return rows.length === 1 ? subject.title(rows[0]!) : counted(rows.length, subject.noun);
}

export function startsSection(offers: Offer[], index: number): boolean {
  return index > 0 && offers[index]?.section !== offers[index - 1]?.section;
}
