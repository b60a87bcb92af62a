import LanOutlined from '@mui/icons-material/LanOutlined';
import LinkOff from '@mui/icons-material/LinkOff';
import VerifiedUserOutlined from '@mui/icons-material/VerifiedUserOutlined';
import { text } from '../../../core/model/property.ts';
import { api } from '../../api/call.ts';
import type { Command } from '../../app/actions.ts';
import type { Feature } from '../../app/feature.ts';
import { confirm } from '../../ui/confirm.tsx';
import { deferred } from '../../ui/deferred.tsx';
import { askFor } from '../../ui/form/fields-dialog.tsx';

async function askAddress(): Promise<void> {
  const listening = await api('network.status', {});
  askFor({
    title: 'Listen on the Network',
    intro: listening ? 'Nodes and users that know only the present address will be cut off.' : undefined,
    submitLabel: 'Listen',
    declared: {
      address: text(300, '', { label: 'Address', help: 'HOST:PORT. 0.0.0.0 is every network of the head node.' }),
    },
    base: { address: listening?.address ?? '0.0.0.0:9443' },
    required: ['address'],
    run: (values) => api('network.listen', values),
  });
}

function askCertificate(): void {
  askFor({
    title: 'Change the Certificate',
    intro:
      "Browsers trust a certificate from your site's authority. Nodes that pinned the last one go on working. Leave both empty for the head node's own.",
    submitLabel: 'Use Certificate',
    declared: {
      certificateFile: text(4096, '', { label: 'Certificate file', help: 'In PEM, on the head node.' }),
      keyFile: text(4096, '', { label: 'Key file', help: 'In PEM with no passphrase, on the head node.' }),
    },
    run: (site) => api('network.listen', { site: site.certificateFile || site.keyFile ? site : null }),
  });
}

function stopListening(): void {
  confirm({
    title: 'Stop listening?',
    consequence:
      'Every other node becomes unreachable, and remote users are cut off. Only the head node itself can open the port again.',
    confirmLabel: 'Stop Listening',
    run: () => api('network.listen', { address: null }),
  });
}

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
