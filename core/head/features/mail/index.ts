/** Sends mail about jobs, nodes and backups, and alerts to a webhook, through outboxes that survive restarts. */
import type { mailMethods } from '../../../contract/api/mail.ts';
import type { webhookMethods } from '../../../contract/api/webhook.ts';
import { addressesIn } from '../../../model/mail-addresses.ts';
import { messageOf, Refusal } from '../../../model/refusal.ts';
import type { Jobs } from '../../jobs/index.ts';
import type { Handlers, Services } from '../../kernel/index.ts';
import type { Nodes } from '../../nodes/registry/index.ts';
import type { Backups } from '../backup/index.ts';
import { alertAboutBackups } from './backup-alerts.ts';
import { mailAboutJobs } from './job-mail.ts';
import { alertAboutNodes, type AlertChannels } from './node-alerts.ts';
import { Outbox, type Channel } from './outbox.ts';
import { SmtpServer } from './smtp.ts';
import { webhookHandlers } from './webhook-handlers.ts';
import { Webhook } from './webhook.ts';

export interface Mail {
  server: SmtpServer;
  waitingCounts(): Record<Channel['name'], number>;
  handlers: Handlers<typeof mailMethods & typeof webhookMethods>;
}

export function openMail(services: Services, nodes: Nodes, jobs: Jobs, backups: Backups): Mail {
  const { journal, settings, store, operations } = services;
  const server = new SmtpServer(settings, store.secrets);
  const outbox = new Outbox(services, server);
  mailAboutJobs(services, jobs, server, outbox);
  const webhook = new Webhook(store.secrets);
  const webhookOutbox = new Outbox(services, webhook);
  const administrators: AlertChannels = {
    isAnySetUp: () => !server.configError || !webhook.configError,
    send(alert) {
      const to = addressesIn(settings.parameters.EmailAdministrators);
      if (!server.configError && to.length > 0) outbox.add({ ...alert, to }, true);
      if (!webhook.configError) webhookOutbox.add({ ...alert, to: [] }, true);
    },
  };
  alertAboutNodes(services, nodes, administrators);
  alertAboutBackups(services, backups, administrators);
  settings.events.on('parametersChanged', ({ changed }) => {
    if (Object.keys(changed).some((name) => name.startsWith('Email'))) outbox.retryNow();
  });

  const handlers: Mail['handlers'] = {
    ...webhookHandlers(services, webhook, webhookOutbox),
    'mail.status': () => ({ missing: server.configError, hasPassword: server.password !== '', ...outbox.status }),
    'mail.setPassword': ({ password }, { caller }) =>
      journal.change(() => {
        server.password = password;
        operations.record({ name: `${password ? 'Setting' : 'Removing'} the mail password`, operator: caller.name });
        outbox.retryNow();
      }),
    'mail.test': async (input, { caller }) => {
      if (server.configError) throw new Refusal('conflict', `${server.configError} Set it with "cluscfg setparams".`);
      const to = addressesIn(input.to ?? settings.parameters.EmailAdministrators);
      if (to.length === 0)
        throw new Refusal('invalid', 'Give an email address, or set the cluster parameter EmailAdministrators.', 'to');
      const body = `${caller.name} asked for this message, to see that the cluster can send mail.`;
      await server.send({ to, subject: `[${settings.clusterName}] Test message`, body }).catch((error: unknown) => {
        const message = `${settings.parameters.EmailSmtpServer} did not take the mail (${messageOf(error)}).`;
        throw new Refusal('conflict', message);
      });
      return { to };
    },
  };
  return { server, handlers, waitingCounts: () => ({ mail: outbox.count, webhook: webhookOutbox.count }) };
}
