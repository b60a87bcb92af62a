import type { ReactNode } from 'react';
import { useConsole } from '../app/console-context.ts';
import { showActionsPane, usePreference } from '../app/preferences.ts';
import { Fill } from '../ui/layout.tsx';
import { Split } from '../ui/split.tsx';
import { Boundary } from '../ui/states.tsx';
import { ConnectionBanner } from './connection-notices.tsx';
import { useCurrentView } from './current-view.ts';
import { Overlays } from './overlays.tsx';
import { ActionsPane, NavigationPane } from './panes.tsx';
import { StatusBar } from './status-bar.tsx';
import { TopBar } from './top-bar.tsx';

const sidePane = { minSize: 160, maxSize: 420, groupResizeBehavior: 'preserve-pixel-size' } as const;

function ViewAndActions(): ReactNode {
  const { view, place } = useCurrentView();
  const [showActions] = usePreference(showActionsPane);
  const shown = (
    <Fill as="main">
      <Boundary key={view.id}>
        <view.component params={place.params ?? {}} />
      </Boundary>
    </Fill>
  );
  if (view.wide) return shown;
  return (
    <Split
      name="viewAndActions"
      orientation="horizontal"
      panes={[
        { id: 'view', minSize: 400, children: shown },
        showActions && { id: 'actions', ...sidePane, defaultSize: 216, children: <ActionsPane /> },
      ]}
    />
  );
}

export function Frame(): ReactNode {
  const { features } = useConsole();
  return (
    <Fill sx={{ height: '100%' }}>
      <TopBar />
      <ConnectionBanner />
      {features.map((feature, index) => feature.banner && <feature.banner key={index} />)}
      <Split
        name="window"
        orientation="horizontal"
        panes={[
          { id: 'navigation', ...sidePane, defaultSize: 200, children: <NavigationPane /> },
          { id: 'views', minSize: 560, children: <ViewAndActions /> },
        ]}
      />
      <StatusBar />
      <Overlays />
      {features.map((feature, index) => feature.background && <feature.background key={index} />)}
    </Fill>
  );
}
