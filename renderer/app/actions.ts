import type { SvgIconProps } from '@mui/material/SvgIcon';
import type { ComponentType } from 'react';
import type { ClusterSummary } from '../../core/contract/api/cluster.ts';
import type { ClusterParameters } from '../../core/model/cluster-parameters.ts';
import type { Permission } from '../../core/model/roles.ts';

export type Icon = ComponentType<SvgIconProps>;

export const menuNames = ['File', 'View', 'Tasks', 'Options', 'Go', 'Help'] as const;
type MenuName = (typeof menuNames)[number];

/** What the whole console knows at all times. */
export interface ClusterFacts {
  summary: ClusterSummary;
  parameters: ClusterParameters;
}

/** A kind of thing that can be selected and acted on, such as a job. */
export interface Subject<Row> {
  noun: string;
  key(row: Row): string | number;
  /** Heads its actions: `Job 12`. */
  title(row: Row): string;
  /** Whose it is, if it is someone's. */
  owner?(row: Row): string | undefined;
}

interface Look {
  id: string;
  /** Ends in … if it asks for more before it acts. */
  label: string;
  icon?: Icon;
  /** Neighbours with different sections get a line between them. */
  section?: string;
  /** Without it the action is not offered. */
  permission?: Permission;
}

/** An action that needs no selection. What `run` throws is shown to the user. */
export interface Command extends Look {
  menu?: MenuName;
  /** The views whose Actions pane offers it. */
  views?: string[];
  /** Such as `Ctrl+K` or `Alt+Left`. */
  shortcut?: string;
  enabled?(facts: ClusterFacts): boolean;
  /** Makes it a check item. */
  checked?(facts: ClusterFacts): boolean;
  run(facts: ClusterFacts): unknown;
}

/** An action on selected rows. It shows in their context menu, the Actions pane and the Tasks menu. */
export interface RowAction<Row> extends Look {
  /** It is what a double-click or Enter does. */
  opens?: boolean;
  /** It takes one row at a time. */
  single?: boolean;
  /** What it takes to do it to a row that has another owner. */
  forOthers?: Permission;
  /** It is enabled if this holds for some of the rows, and is given only those. */
  appliesTo?(row: Row): boolean;
  run(rows: [Row, ...Row[]]): unknown;
}

export type Action = Command | (RowAction<unknown> & { subject: Subject<unknown> });

/** Any feature may add actions to any subject. */
export function actionsOn<Row>(subject: Subject<Row>, actions: RowAction<Row>[]): Action[] {
  return actions.map((action) => ({ ...(action as RowAction<unknown>), subject }));
}
