import type { TreeEntry, View } from '../app/feature.ts';
import { addressOf, type Place } from '../app/navigation.ts';

export interface Item extends TreeEntry {
  id: string;
  place: Place | undefined;
  children: Item[];
}

function itemOf(view: View, entry: TreeEntry, parentId: string): Item {
  const place = entry.params && { view: view.id, params: entry.params };
  const id = place ? addressOf(place) : `${parentId}/${entry.label}`;
  return { ...entry, id, place, children: (entry.children ?? []).map((child) => itemOf(view, child, id)) };
}

export async function itemsOf(view: View): Promise<Item[]> {
  const entries = (await view.tree?.()) ?? [{ label: view.title, params: {} }];
  return entries.map((entry) => itemOf(view, entry, view.id));
}

export function flattened(items: Item[]): Item[] {
  return items.flatMap((item) => [item, ...flattened(item.children)]);
}
