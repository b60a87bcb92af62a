import type { ComponentType } from 'react';
import type { Permission } from '../../core/model/roles.ts';
import type { Action, Icon } from './actions.ts';
import type { AreaName } from './areas.ts';
import type { Params } from './navigation.ts';

/** What one folder of features/ adds to the console. It loads at once, so its components are `deferred`. */
export interface Feature {
  views?: View[];
  actions?: Action[];
  /** What the search box finds for a text. */
  search?: (text: string) => Promise<SearchHit[]>;
  /** Mounted for as long as the console is, to watch for something. */
  background?: ComponentType;
  /** Above the panes, whatever the view. */
  banner?: ComponentType;
}

export interface ViewProps {
  params: Params;
}

export interface View {
  /** Its name in a `Place`. */
  id: string;
  area: AreaName;
  title: string;
  icon: Icon;
  /** Without it the view is not offered. */
  permission?: Permission;
  component: ComponentType<ViewProps>;
  /** It has no actions, and takes the room of the Actions pane. */
  wide?: boolean;
  /** Its items in the navigation tree, asked again at every change. Unset, one item with its title. */
  tree?: () => Promise<TreeEntry[]>;
}

export interface TreeEntry {
  label: string;
  /** What it opens the view with. An entry with none only holds its children. */
  params?: Params;
  count?: number;
  collapsed?: boolean;
  children?: TreeEntry[];
  /** The ids of the actions in its context menu. */
  actions?: string[];
}

export interface SearchHit {
  label: string;
  /** What kind of thing it is, and how it is doing. */
  note: string;
  icon?: Icon;
  open: () => void;
}
