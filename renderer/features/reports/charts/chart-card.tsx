import { styled, useTheme } from '@mui/material/styles';
import Typography from '@mui/material/Typography';
import { Chart } from 'chart.js';
import { useEffect, useRef, type ReactNode } from 'react';
import { Row } from '../../../ui/layout.tsx';
import { configurationOf } from './configuration.ts';
import type { Bars, Lines } from './plot.ts';

export const Card = styled('section')(({ theme }) => ({
  minWidth: 0,
  padding: '10px 14px',
  border: `1px solid ${theme.palette.divider}`,
  borderRadius: 8,
  '& > table': { marginTop: 12 },
}));

export const Cards = styled('div')({
  display: 'grid',
  gridTemplateColumns: 'repeat(auto-fill, minmax(min(380px, 100%), 1fr))',
  gap: 12,
});

export interface Picture {
  title: string;
  plot: Bars | Lines;
  height: number;
}

/** `aside` stands at the end of the title's line, and `children` under the chart. */
export function ChartCard({
  title,
  plot,
  height,
  aside,
  children,
}: Picture & { aside?: ReactNode; children?: ReactNode }): ReactNode {
  const theme = useTheme();
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart>(null);

  // Updated in place, so that a live chart keeps its tooltip and the series that the user has hidden.
  useEffect(() => {
    const configuration = configurationOf(plot, theme);
    const shown = chart.current;
    if (!shown) {
      chart.current = new Chart(canvas.current!, configuration);
      return;
    }
    const hidden = shown.data.datasets.filter((_, place) => !shown.isDatasetVisible(place)).map(({ label }) => label);
    for (const dataset of configuration.data.datasets) dataset.hidden = hidden.includes(dataset.label);
    Object.assign(shown, { data: configuration.data, options: configuration.options }).update();
  }, [plot, theme]);
  useEffect(
    () => () => {
      chart.current?.destroy();
      chart.current = null;
    },
    [],
  );

  return (
    <Card aria-label={title}>
      <Row sx={{ minHeight: 28, mb: 0.5 }}>
        <Typography variant="h3" noWrap sx={{ flex: 1 }}>
          {title}
        </Typography>
        {aside}
      </Row>
      <div style={{ position: 'relative', height }}>
        <canvas ref={canvas} role="img" aria-label={`Chart: ${title}`} />
      </div>
      {children}
    </Card>
  );
}
