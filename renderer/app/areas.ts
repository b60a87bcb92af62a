import ArticleOutlined from '@mui/icons-material/ArticleOutlined';
import DnsOutlined from '@mui/icons-material/DnsOutlined';
import InsightsOutlined from '@mui/icons-material/InsightsOutlined';
import MonitorHeartOutlined from '@mui/icons-material/MonitorHeartOutlined';
import SettingsOutlined from '@mui/icons-material/SettingsOutlined';
import WorkOutlineOutlined from '@mui/icons-material/WorkOutlineOutlined';

/** In the order of their buttons. An area shows only if a feature has a view in it. */
export const areas = [
  { name: 'Configuration', icon: SettingsOutlined },
  { name: 'Node Management', icon: DnsOutlined },
  { name: 'Job Management', icon: WorkOutlineOutlined },
  { name: 'Diagnostics', icon: MonitorHeartOutlined },
  { name: 'Charts and Reports', icon: InsightsOutlined },
  { name: 'Event Viewer', icon: ArticleOutlined },
] as const;

export type AreaName = (typeof areas)[number]['name'];
