import Box from '@mui/material/Box';
import Typography from '@mui/material/Typography';
import { useEffect, type CSSProperties, type KeyboardEvent, type MouseEvent, type ReactNode } from 'react';
import type { InputOf } from '../../../core/contract/api.ts';
import type { NodeRow } from '../../../core/contract/api/nodes.ts';
import { limits } from '../../../core/model/limits.ts';
import { useApi } from '../../api/queries.ts';
import { usePreference, type Preference } from '../../app/preferences.ts';
import type { Selection } from '../../app/selection.ts';
import { Check, Choice } from '../../ui/controls.tsx';
import { Fill, Row, Spacer, Toolbar } from '../../ui/layout.tsx';
import { useRowGestures } from '../../ui/row-gestures.ts';
import { Empty, Loaded } from '../../ui/states.tsx';
import { heatColor, HeatScale, Tile, Tiles } from './heat-tiles.tsx';
import { metrics, type MetricName } from './metrics.ts';

type Shown = (MetricName | '')[];
const shownMetrics: Preference<Shown> = { key: 'heatMap.metrics', initial: ['cpu', 'cores', 'memory'] };
const smallTiles: Preference<boolean> = { key: 'heatMap.smallTiles', initial: false };
const metricNames = Object.keys(metrics) as MetricName[];

function MetricChoice({
  band,
  name,
  onChange,
}: {
  band: number;
  name: MetricName | '';
  onChange: (name: MetricName | '') => void;
}): ReactNode {
  return (
    <HeatScale>
      <Choice
        label={`Metric ${band + 1}`}
        options={band === 0 ? metricNames : ['' as const, ...metricNames]}
        textOf={(option) => (option ? metrics[option].label : 'None')}
        value={name}
        onChange={onChange}
        sx={{ width: 152 }}
      />
      <Row sx={{ gap: 0.5, mt: 0.25, px: 0.5, color: 'text.secondary', visibility: name ? undefined : 'hidden' }}>
        <Typography variant="caption">0</Typography>
        <Box
          sx={{
            flex: 1,
            height: 6,
            borderRadius: 1,
            background: `linear-gradient(90deg, ${heatColor(band, 0)}, ${heatColor(band, 1)})`,
          }}
        />
        <Typography variant="caption">{name && metrics[name].top}</Typography>
      </Row>
    </HeatScale>
  );
}

interface TileGridProps {
  nodes: NodeRow[];
  shown: Shown;
  small: boolean;
  selection: Selection<NodeRow>;
}

function TileGrid({ nodes, shown, small, selection }: TileGridProps): ReactNode {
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

export function HeatMap({
  input,
  selection,
}: {
  input: InputOf<'nodes.list'>;
  selection: Selection<NodeRow>;
}): ReactNode {
  const [shown, setShown] = usePreference(shownMetrics);
  const [small, setSmall] = usePreference(smallTiles);
  const query = useApi('nodes.list', { ...input, limit: limits.rowsPerPage }, { keepPrevious: true });
  return (
    <Fill>
      <Toolbar sx={{ alignItems: 'start', pb: 0.25 }}>
        {shown.map((name, band) => (
          <MetricChoice key={band} band={band} name={name} onChange={(next) => setShown(shown.with(band, next))} />
        ))}
        <Spacer />
        <Check label="Small tiles" value={small} onChange={setSmall} />
      </Toolbar>
      <Loaded query={query}>{({ rows }) => <TileGrid nodes={rows} {...{ shown, small, selection }} />}</Loaded>
    </Fill>
  );
}
