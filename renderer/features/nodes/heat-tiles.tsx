import { styled } from '@mui/material/styles';
import { memo, type ReactNode } from 'react';
import type { NodeRow } from '../../../core/contract/api/nodes.ts';
import { metrics, type Bands } from './metrics.ts';

/** One for each of the three bands. They differ for the colour-blind too. */
const hues = [214, 34, 285];

/** Text in the theme's own colour stays readable on every shade. */
export function heatColor(band: number, share: number): string {
  return `hsl(${hues[band]} 85% var(--heat-lightness) / ${(0.08 + 0.82 * share).toFixed(2)})`;
}

export const HeatScale = styled('div')(({ theme }) => ({
  '--heat-lightness': theme.palette.mode === 'dark' ? '31%' : '64%',
}));

export const Tiles = styled(HeatScale)(({ theme: { palette } }) => ({
  display: 'grid',
  gridTemplateColumns: 'repeat(auto-fill, var(--tile-width))',
  gridAutoRows: 'max-content',
  gap: 5,
  flex: 1,
  minHeight: 0,
  padding: 12,
  overflow: 'auto',
  userSelect: 'none',
  fontSize: 12,
  '[role=option]': { border: `1px solid ${palette.divider}`, borderRadius: 5, overflow: 'hidden' },
  '[role=option] > *': {
    display: 'block',
    padding: '2px 7px',
    overflow: 'hidden',
    textOverflow: 'ellipsis',
    whiteSpace: 'nowrap',
  },
  '[role=option] > span': { textAlign: 'right', fontVariantNumeric: 'tabular-nums' },
  b: { fontWeight: 600 },
  '[data-idle=true]': { borderStyle: 'dashed', borderColor: palette.text.secondary },
  '[data-health=Error]': { borderColor: palette.error.main, b: { color: palette.error.main } },
  '[data-health=Warning]': { borderColor: palette.warning.main, b: { color: palette.warning.main } },
  '[aria-selected=true]': { outline: `2px solid ${palette.primary.main}`, outlineOffset: 0 },
  '&[data-compact=true] [role=option]': {
    borderRadius: 3,
    b: { display: 'none' },
    span: { height: 7, padding: 0, fontSize: 0 },
  },
}));

interface TileProps {
  node: NodeRow;
  index: number;
  shown: Bands;
  selected: boolean;
}

/** Plain elements with no handlers of their own: there may be thousands. */
export const Tile = memo(function Tile({ node, index, shown, selected }: TileProps): ReactNode {
  const bands = shown.flatMap((name, band) =>
    name ? { band, label: metrics[name].label, reading: metrics[name].read(node) } : [],
  );
  const summary = [
    `${node.name}: ${node.state}, ${node.health}`,
    ...bands.map(({ label, reading }) => `${label}: ${reading?.text ?? 'unknown'}`),
  ].join('\n');
  return (
    <div
      id={`tile-${node.id}`}
      role="option"
      aria-selected={selected}
      title={summary}
      data-index={index}
      data-health={node.health}
      data-idle={node.state !== 'Online'}
    >
      <b>{node.name}</b>
      {bands.map(({ band, reading }) => (
        <span key={band} style={{ background: reading ? heatColor(band, reading.share) : undefined }}>
          {reading?.text ?? '–'}
        </span>
      ))}
    </div>
  );
});
