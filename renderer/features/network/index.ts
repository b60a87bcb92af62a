import LanOutlined from '@mui/icons-material/LanOutlined';
import LinkOff from '@mui/icons-material/LinkOff';
import VerifiedUserOutlined from '@mui/icons-material/VerifiedUserOutlined';
import type { Command } from '../../app/actions.ts';
import type { Feature } from '../../app/feature.ts';
import { deferred } from '../../ui/deferred.tsx';
import { askAddress, askCertificate, stopListening } from './port-forms.ts';

const common = { views: ['network'], permission: 'administer' } satisfies Partial<Command>;

export const network: Feature = {
  views: [
    {
      id: 'network',
      area: 'Configuration',
      title: 'Network',
      icon: LanOutlined,
      permission: 'administer',
      component: deferred(() => import('./network-view.tsx')),
    },
  ],
  actions: [
    { ...common, id: 'network.listen', label: 'Set Address…', icon: LanOutlined, run: askAddress },
    {
      ...common,
      id: 'network.certificate',
      label: 'Change Certificate…',
      icon: VerifiedUserOutlined,
      run: askCertificate,
    },
    { ...common, id: 'network.stop', label: 'Stop Listening…', icon: LinkOff, run: stopListening },
  ],
};
