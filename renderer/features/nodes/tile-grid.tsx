import { useEffect, type CSSProperties, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import type { NodeRow } from '../../../core/contract/api/nodes.ts';
import type { Selection } from '../../app/selection.ts';
import { useRowGestures } from '../../ui/row-gestures.ts';
import { Empty } from '../../ui/states.tsx';
import { Tile, Tiles } from './heat-tiles.tsx';
import type { Bands } from './metrics.ts';

interface TileGridProps {
  nodes: NodeRow[];
  shown: Bands;
  small: boolean;
  selection: Selection<NodeRow>;
}

export function TileGrid({ nodes, shown, small, selection }: TileGridProps): ReactNode {
  const gestures = useRowGestures(nodes, selection);
  const { keepListed } = selection;
  useEffect(() => keepListed(nodes), [nodes, keepListed]);
  const current = selection.rows.at(-1);

  const onTile =
    (handle: (node: NodeRow, event: MouseEvent) => void) =>
    (event: MouseEvent): void => {
      const tile = (event.target as Element).closest<HTMLElement>('[data-index]');
      // The keyboard's menu key aims at the whole map.
      const node = tile ? nodes[Number(tile.dataset['index'])] : event.type === 'contextmenu' && current;
      if (node) handle(node, event);
    };

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const perRow = getComputedStyle(event.currentTarget).gridTemplateColumns.split(' ').length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -perRow, ArrowDown: perRow, Enter: 0 }[event.key];
    const next = step === undefined ? undefined : nodes[current ? nodes.indexOf(current) + step : 0];
    if (!next) return;
    event.preventDefault();
    if (step === 0) return gestures.open(next);
    gestures.pick(next, event);
    document.getElementById(`tile-${next.id}`)?.scrollIntoView({ block: 'nearest' });
  }

  if (nodes.length === 0) return <Empty text="No nodes here." />;
  return (
    <Tiles
      role="listbox"
      aria-label="Heat map"
      aria-multiselectable
      aria-activedescendant={current && `tile-${current.id}`}
      tabIndex={0}
      data-compact={small}
      style={{ '--tile-width': small ? '24px' : '116px' } as CSSProperties}
      onClick={onTile(gestures.pick)}
      onDoubleClick={onTile(gestures.open)}
      onContextMenu={onTile(gestures.showMenu)}
      onKeyDown={onKeyDown}
    >
      {nodes.map((node, index) => (
        <Tile key={node.id} {...{ node, index, shown }} selected={gestures.isSelected(node)} />
      ))}
    </Tiles>
  );
}
