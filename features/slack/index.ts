// Slack: a proposal is a message in a channel, which reviewers decide from and which follows the outcome.
import type { Feature } from '../feature.ts';
import { options, workspacesOf } from './options.ts';

export type {} from './options.ts';

export const slack: Feature = {
  name: 'slack',
  options,
  check: (settings) => void workspacesOf(settings),

  async preflight(settings) {
    if (workspacesOf(settings).size === 0) return;
    (await import('../../models/peers.ts')).requirePeers('Slack', '@slack/socket-mode', '@slack/web-api');
  },

  async diagnose(settings) {
    const workspaces = [...workspacesOf(settings)];
    // Without its SDK, the preflight has the finding.
    const sdk = workspaces.length > 0 && (await import('./diagnose.ts').catch(() => undefined));
    return sdk ? Promise.all(workspaces.map(([tenant, workspace]) => sdk.diagnose(tenant, workspace))) : [];
  },

  async queues(settings) {
    const workspaces = workspacesOf(settings);
    return workspaces.size > 0 ? [(await import('./queue.ts')).projectChanges(workspaces)] : [];
  },

  async serve(services, { defer }) {
    const workspaces = workspacesOf(services.settings);
    if (workspaces.size > 0) defer((await import('./interactions.ts')).takeDecisions(services, workspaces));
    return {};
  },

  async work(services, { defer }) {
    for (const [tenant, workspace] of workspacesOf(services.settings))
      defer((await import('./sender.ts')).startSender(services, tenant, workspace));
  },
};
