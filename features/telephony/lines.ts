import { invalidConfig } from '../../config/extension.ts';
import { settingsFor } from '../../config/profiles.ts';
import type { Settings } from '../../config/settings.ts';
import { defaultAgentOf } from '../../config/settings.ts';
import { DEFAULT_TENANT, type Profile } from '../../core/types/identity.ts';
import { messageOf } from '../../values/text.ts';
import type { PhoneLine } from './phone-lines.ts';
import { telnyxClient } from './telnyx/client.ts';
import { voiceModelsOf } from './voice/models.ts';

/** Why the profile cannot take texts or, with `speaks`, calls. */
function problemOf(settings: Settings, profile: Profile, speaks: boolean): string | undefined {
  const agent = settingsFor(settings, profile);
  if (typeof agent === 'string') return agent;
  if (agent.models.fetch.length === 0) return 'its agent has no model';
  if (agent.output) return "its agent's replies are JSON";
  try {
    if (speaks) voiceModelsOf(agent);
  } catch (error) {
    return messageOf(error);
  }
}

/** The numbers in the config. It refuses any that could not be served, and a microphone that nobody could use. */
export function phoneLinesOf(settings: Settings): Map<string, PhoneLine> {
  const { telnyx: account, voice, ingress, tenants, agents } = settings;
  const lines = Object.entries(account?.numbers ?? {}).map(([number, given]): [string, PhoneLine] => {
    const { tenant, agent = defaultAgentOf(settings), ...channels } = given;
    const field = `telnyx.numbers.${number}`;
    if (!account || !ingress) throw invalidConfig('ingress: Telnyx needs it, to deliver its webhooks');
    if (tenant !== DEFAULT_TENANT && !tenants.has(tenant))
      throw invalidConfig(`${field}.tenant: the config has no such tenant`);
    if (!agent) throw invalidConfig(`${field}.agent: name one of ${[...agents.keys()].join(', ')}`);
    if (given.voice && !voice) throw invalidConfig(`voice: ${number} takes calls, which need voice.disclosures`);
    const profile = { tenant, agent, audience: 'customer', workRole: 'customer' } as const;
    const problem = problemOf(settings, profile, given.voice !== undefined);
    if (problem) throw invalidConfig(`${field}: ${problem}`);
    return [number, { number, profile, telnyx: telnyxClient(account), ...channels }];
  });

  if (voice && !lines.some(([, line]) => line.voice)) {
    const problems = [DEFAULT_TENANT, ...tenants.keys()].flatMap((tenant) =>
      [...agents.keys()].map((agent) =>
        problemOf(settings, { tenant, agent, audience: 'operator', workRole: 'operator' }, true),
      ),
    );
    if (problems.every(Boolean)) throw invalidConfig(`voice: ${problems[0]}`);
  }
  return new Map(lines);
}
