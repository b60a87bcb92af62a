import Box from '@mui/material/Box';
import { alpha, styled } from '@mui/material/styles';
import Typography from '@mui/material/Typography';
import { SimpleTreeView } from '@mui/x-tree-view/SimpleTreeView';
import { TreeItem } from '@mui/x-tree-view/TreeItem';
import { useQuery } from '@tanstack/react-query';
import { useEffect, type ReactNode } from 'react';
import { anyTopic } from '../api/queries.ts';
import type { AreaName } from '../app/areas.ts';
import { useConsole } from '../app/console-context.ts';
import type { TreeEntry, View } from '../app/feature.ts';
import { addressOf, goTo, type Place } from '../app/navigation.ts';
import { useAllPreferences, usePreference } from '../app/preferences.ts';
import { numberText } from '../ui/format.ts';
import { Row } from '../ui/layout.tsx';
import { openContextMenu } from '../ui/offer-menu.tsx';
import { useCommandOffers } from './use-offers.ts';

interface Item extends TreeEntry {
  id: string;
  place: Place | undefined;
  children: Item[];
}

function itemOf(view: View, entry: TreeEntry, parentId: string): Item {
  const place = entry.params && { view: view.id, params: entry.params };
  const id = place ? addressOf(place) : `${parentId}/${entry.label}`;
  return { ...entry, id, place, children: (entry.children ?? []).map((child) => itemOf(view, child, id)) };
}

async function itemsOf(view: View): Promise<Item[]> {
  const entries = (await view.tree?.()) ?? [{ label: view.title, params: {} }];
  return entries.map((entry) => itemOf(view, entry, view.id));
}

function flattened(items: Item[]): Item[] {
  return items.flatMap((item) => [item, ...flattened(item.children)]);
}

const Tree = styled(SimpleTreeView<false>)(({ theme: { palette } }) => ({
  flex: 1,
  overflow: 'auto',
  padding: '0 6px 6px',
  '[role=treeitem]': { outline: 0 },
  '[role=treeitem]:focus-visible > .MuiTreeItem-content': {
    outline: `2px solid ${palette.primary.main}`,
    outlineOffset: -2,
  },
  '.MuiTreeItem-content': { gap: 2, paddingBlock: 3.5, '&[data-focused]': { background: 'none' } },
  '&& .MuiTreeItem-content[data-selected]': { background: alpha(palette.primary.main, 0.14) },
  '.MuiTreeItem-iconContainer': { color: palette.text.secondary },
}));

const noChoices: Record<string, boolean> = {};

export function NavigationTree({ area, place }: { area: AreaName; place: Place }): ReactNode {
  const views = useConsole().views.filter((view) => view.area === area);
  const commands = useCommandOffers();
  const [expansion, setExpansion] = usePreference({ key: 'treeExpansion', initial: noChoices });
  const { data: items = [], refetch } = useQuery({
    queryKey: [anyTopic, 'tree', area],
    queryFn: async () => (await Promise.all(views.map(itemsOf))).flat(),
  });
  // A preference may hide or reveal items.
  const preferences = useAllPreferences();
  useEffect(() => void refetch(), [preferences, refetch]);

  function render({ id, label, count, children, actions, place: target }: Item): ReactNode {
    const text = (
      <Row>
        <Typography noWrap component="span" title={label} sx={{ flex: 1 }}>
          {label}
        </Typography>{' '}
        <Box component="span" sx={{ fontSize: 12, color: 'text.secondary', fontVariantNumeric: 'tabular-nums' }}>
          {count ? numberText(count) : ''}
        </Box>
      </Row>
    );
    return (
      <TreeItem
        key={id}
        itemId={id}
        label={text}
        onKeyDown={(event) => {
          // Left to itself, Enter would fold an item that has children.
          if (event.key !== 'Enter' || !target || event.target !== event.currentTarget) return;
          Object.assign(event, { defaultMuiPrevented: true });
          goTo(target);
        }}
        onContextMenu={(event) =>
          openContextMenu(
            event,
            commands((command) => actions?.includes(command.id) ?? false),
          )
        }
      >
        {children.map(render)}
      </TreeItem>
    );
  }

  const all = flattened(items);
  const isExpanded = ({ id, collapsed }: Item): boolean => expansion[id] ?? !collapsed;
  if (items.length === 0) return <Box sx={{ flex: 1 }} />;
  return (
    <Tree
      aria-label={area}
      expansionTrigger="iconContainer"
      itemChildrenIndentation={12}
      expandedItems={all.filter(isExpanded).map(({ id }) => id)}
      onItemExpansionToggle={(_event, id, expanded) => setExpansion({ ...expansion, [id]: expanded })}
      selectedItems={addressOf(place)}
      onSelectedItemsChange={(event, id) => {
        const item = all.find((candidate) => candidate.id === id);
        if (!event || !item) return;
        if (item.place) goTo(item.place);
        else setExpansion({ ...expansion, [item.id]: !isExpanded(item) });
      }}
    >
      {items.map(render)}
    </Tree>
  );
}
