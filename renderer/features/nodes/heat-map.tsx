import Box from '@mui/material/Box';
import Typography from '@mui/material/Typography';
import type { ReactNode } from 'react';
import type { InputOf } from '../../../core/contract/api.ts';
import type { NodeRow } from '../../../core/contract/api/nodes.ts';
import { limits } from '../../../core/model/limits.ts';
import { useApi } from '../../api/queries.ts';
import { usePreference, type Preference } from '../../app/preferences.ts';
import type { Selection } from '../../app/selection.ts';
import { Check, Choice } from '../../ui/controls.tsx';
import { Fill, Row, Spacer, Toolbar } from '../../ui/layout.tsx';
import { Loaded } from '../../ui/states.tsx';
import { heatColor, HeatScale } from './heat-tiles.tsx';
import { metrics, type Bands, type MetricName } from './metrics.ts';
import { TileGrid } from './tile-grid.tsx';

const shownMetrics: Preference<Bands> = { key: 'heatMap.metrics', initial: ['cpu', 'cores', 'memory'] };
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
