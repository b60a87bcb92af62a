import CssBaseline from '@mui/material/CssBaseline';
import { ThemeProvider } from '@mui/material/styles';
import useMediaQuery from '@mui/material/useMediaQuery';
import { useEffect, useMemo, type ReactNode } from 'react';
import { may, type Permission } from '../../core/model/roles.ts';
import { useConnection } from '../api/connection.ts';
import { useApi } from '../api/queries.ts';
import type { ClusterFacts } from '../app/actions.ts';
import { ConsoleContext } from '../app/console-context.ts';
import { desktop } from '../app/desktop.ts';
import type { Feature } from '../app/feature.ts';
import { appearance, usePreference } from '../app/preferences.ts';
import { Loading } from '../ui/states.tsx';
import { themeFor } from '../ui/theme.ts';
import { ConnectionBanner, SignedOut } from './connection-notices.tsx';
import { Frame } from './frame.tsx';
import { shellActions } from './shell-actions.ts';

function Console({ features, summary, parameters }: ClusterFacts & { features: Feature[] }): ReactNode {
  const state = useMemo(() => {
    const allowed = ({ permission = 'view' }: { permission?: Permission }): boolean => may(summary.caller, permission);
    const views = features.flatMap((feature) => feature.views ?? []).filter(allowed);
    const actions = [...features.flatMap((feature) => feature.actions ?? []), ...shellActions(views)].filter(allowed);
    return { features, views, actions, summary, parameters };
  }, [features, summary, parameters]);
  return (
    <ConsoleContext value={state}>
      <Frame />
    </ConsoleContext>
  );
}

export function Session({ features }: { features: Feature[] }): ReactNode {
  const summary = useApi('cluster.summary', {}).data;
  const parameters = useApi('cluster.parameters', {}).data;
  if (useConnection() === 'signedOut') return <SignedOut />;
  if (summary && parameters) return <Console {...{ features, summary, parameters }} />;
  return (
    <>
      <ConnectionBanner />
      <Loading />
    </>
  );
}

export function Themed({ children }: { children: ReactNode }): ReactNode {
  const [wanted] = usePreference(appearance);
  const systemMode = useMediaQuery('(prefers-color-scheme: dark)', { noSsr: true }) ? 'dark' : 'light';
  const mode = wanted === 'system' ? systemMode : wanted;
  useEffect(() => desktop?.request('setAppearance', wanted), [wanted]);
  return (
    <ThemeProvider theme={useMemo(() => themeFor(mode), [mode])}>
      <CssBaseline enableColorScheme />
      {children}
    </ThemeProvider>
  );
}
