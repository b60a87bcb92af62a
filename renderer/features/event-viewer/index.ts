import ArticleOutlined from '@mui/icons-material/ArticleOutlined';
import PlayArrowOutlined from '@mui/icons-material/PlayArrowOutlined';
import StopOutlined from '@mui/icons-material/StopOutlined';
import { api } from '../../api/call.ts';
import type { ClusterFacts } from '../../app/actions.ts';
import type { Feature, TreeEntry } from '../../app/feature.ts';
import { goTo, useNavigation } from '../../app/navigation.ts';
import { preferenceOf, setPreference, type Preference } from '../../app/preferences.ts';
import { deferred } from '../../ui/deferred.tsx';
import { channelOf, channelParams, channelPlace, debugChannel } from './channels.ts';

const showDebugLogs: Preference<boolean> = { key: 'showDebugLogs', initial: false };

const isLogging = ({ parameters }: ClusterFacts): boolean => parameters.SchedulerDebugLogEnabled;

async function setLogging(on: boolean): Promise<void> {
  await api('cluster.setParameters', { SchedulerDebugLogEnabled: on });
  if (!on) return;
  setPreference(showDebugLogs, true);
  goTo(channelPlace(debugChannel));
}

function toggleDebugLogs(): void {
  const show = !preferenceOf(showDebugLogs);
  setPreference(showDebugLogs, show);
  const { place } = useNavigation.getState();
  if (!show && place.view === 'events' && channelOf(place.params) === debugChannel) goTo(channelPlace('Cluster'));
}

async function tree(): Promise<TreeEntry[]> {
  const operational = { label: 'Operational', params: channelParams('Scheduler/Operational') };
  const debug = { label: 'Debug', params: channelParams(debugChannel), actions: ['events.enable', 'events.disable'] };
  return [
    { label: 'Cluster', params: channelParams('Cluster') },
    { label: 'Scheduler', children: preferenceOf(showDebugLogs) ? [operational, debug] : [operational] },
  ];
}

const permission = 'administer';

export const eventViewer: Feature = {
  views: [
    {
      id: 'events',
      area: 'Event Viewer',
      title: 'Event Logs',
      icon: ArticleOutlined,
      permission,
      component: deferred(() => import('./events-view.tsx')),
      tree,
    },
  ],
  actions: [
    {
      id: 'events.debugLogging',
      label: 'Debug Scheduler Logging',
      menu: 'Options',
      views: ['events'],
      section: 'logs',
      permission,
      checked: isLogging,
      run: (facts: ClusterFacts) => setLogging(!isLogging(facts)),
    },
    {
      id: 'events.showDebugLogs',
      label: 'Show Analytic and Debug Logs',
      menu: 'View',
      views: ['events'],
      section: 'logs',
      permission,
      checked: () => preferenceOf(showDebugLogs),
      run: toggleDebugLogs,
    },
    {
      id: 'events.enable',
      label: 'Enable Log',
      icon: PlayArrowOutlined,
      permission,
      enabled: (facts) => !isLogging(facts),
      run: () => setLogging(true),
    },
    {
      id: 'events.disable',
      label: 'Disable Log',
      icon: StopOutlined,
      permission,
      enabled: isLogging,
      run: () => setLogging(false),
    },
  ],
};
