// The configuration that the calls in route-table.ts need.
import { z } from 'zod';
import { clientTool } from '../../index.ts';
import { hasFeature } from '../support/features.ts';
import { desk } from './desk.ts';
import { CANARY } from './route-table.ts';

export const OWNER = `${CANARY}-co`;

/** What listens at `url` answers 410. */
export function deskForRoutes(url: string) {
  const webhook = { url, secret: `whsec_${Buffer.alloc(32).toString('base64')}`, events: ['agent.person_replied'] };
  const owner = {
    autoApprove: { write_off: `args.orderId == '${CANARY}'` },
    ...(hasFeature('webhooks') && { webhooks: [webhook] }),
  };
  // No call has a stream here, so these are never asked.
  const transcription = { baseUrl: url, model: 'unused', privacy: 'full' } as const;
  const models = { ...desk().models, transcription, speech: { ...transcription, voice: 'plain' } };
  const voice = { disclosures: { us: { text: 'This is a bot.' } } };
  const locate = clientTool({
    name: 'locate',
    tier: 'read',
    description: 'Locate',
    input: z.object({}),
    output: z.string(),
  });
  return desk({
    models,
    tools: [...desk().tools, locate],
    ...(hasFeature('telephony') && { voice }),
    ...(hasFeature('schedules') && {
      schedules: { [`${CANARY}-yearly`]: { cron: '0 0 29 2 *', tenant: OWNER, message: 'hello' } },
    }),
    ...(hasFeature('scripts') && { scripts: true }),
    tenants: { [OWNER]: owner, rival: {} },
  });
}
