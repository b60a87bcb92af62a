import { styled } from '@mui/material/styles';
import type { ReactNode } from 'react';
import { Group, Panel, Separator, useDefaultLayout, type PanelProps } from 'react-resizable-panels';
import { showDetailPane, usePreference } from '../app/preferences.ts';
import { Empty } from './states.tsx';

const Divider = styled(Separator)(({ theme }) => ({
  minWidth: 1,
  minHeight: 1,
  background: theme.palette.divider,
  '&[data-separator=hover], &[data-separator=active], &:focus-visible': {
    outline: `1px solid ${theme.palette.primary.main}`,
    outlineOffset: 0,
    zIndex: 1,
  },
}));

type Pane = PanelProps & { id: string };

interface SplitProps {
  /** The sizes are remembered under this name. */
  name: string;
  orientation: 'horizontal' | 'vertical';
  panes: (Pane | false)[];
}

export function Split({ name, orientation, panes }: SplitProps): ReactNode {
  const shown = panes.filter((pane) => pane !== false);
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({
    id: name,
    panelIds: shown.map((pane) => pane.id),
    onlySaveAfterUserInteractions: true,
  });
  return (
    <Group {...{ orientation, defaultLayout, onLayoutChanged }} style={{ flex: 1, minHeight: 0 }}>
      {shown.flatMap((pane, index) => [
        index > 0 && <Divider key={`before ${pane.id}`} aria-label={`Resize the ${pane.id} pane`} />,
        <Panel
          key={pane.id}
          {...pane}
          style={{ display: 'flex', flexDirection: 'column', height: '100%', overflow: 'hidden' }}
        />,
      ])}
    </Group>
  );
}

interface ListAndDetailProps {
  list: ReactNode;
  detail: ReactNode;
  /** Stands in for a `detail` that is unset. */
  hint?: string;
}

/** A list above the detail pane. */
export function ListAndDetail({ list, detail, hint }: ListAndDetailProps): ReactNode {
  const [showDetail] = usePreference(showDetailPane);
  return (
    <Split
      name="listAndDetail"
      orientation="vertical"
      panes={[
        { id: 'list', minSize: 150, children: list },
        showDetail && {
          id: 'detail',
          minSize: 120,
          defaultSize: '50%',
          role: 'region',
          'aria-label': 'Detail pane',
          children: detail ?? <Empty text={hint} />,
        },
      ]}
    />
  );
}
