import { type Finding, failed, ok } from '../../config/finding.ts';
import type { Workspace } from './options.ts';
import { botOf, refusalIn } from './sdk.ts';

/** Tries both tokens. It posts nothing, so it cannot tell whether the bot is in the channel. */
export async function diagnose(tenant: string, workspace: Workspace): Promise<Finding> {
  const bot = botOf(workspace);
  const check = `Slack (${tenant})`;
  const tries = {
    botToken: () => bot.auth.test(),
    appToken: () => bot.apps.connections.open({ token: workspace.appToken }),
  };
  for (const [name, attempt] of Object.entries(tries)) {
    try {
      await attempt();
    } catch (error) {
      const refusal = refusalIn(error);
      if (!refusal) return { check, ...failed(`${workspace.apiUrl} cannot be reached`) };
      return { check, ...failed(`Slack refuses ${name}: ${refusal}`, "Copy it again from the app's settings") };
    }
  }
  return { check, ...ok('Slack accepts both tokens') };
}
