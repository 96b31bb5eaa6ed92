// A shop with two phone numbers, and what tests do on them.
import { expect } from 'vitest';
import { z } from 'zod';
import { type Config, tool } from '../../index.ts';
import type { TestHarness } from '../support/harness.ts';
import { until } from '../support/waiting.ts';
import type { Leg, TelnyxDouble } from './telnyx.ts';

export const [LINE, CALLBACK_LINE] = ['+15550100000', '+15550100001'];
export const PIN = '73915408';
export const HELP = 'Wrenfield Shop. Write to help@shop.example. Reply STOP to unsubscribe.';
export const DISCLOSURE = 'You are speaking with an automated assistant.';

export function deskConfig(telnyx: TelnyxDouble, models: Config['models']): Config {
  const getOrder = tool({
    name: 'get_order',
    tier: 'read',
    description: 'Look up an order',
    input: z.object({}),
    run: (_, { subject }) => ({ of: subject?.id, status: 'shipped', crates: 14, dollars: 87 }),
  });
  const pin = ({ from, pin }) => (pin === PIN ? { id: `customer${from}` } : null);
  const callback = ({ from }) => (from.endsWith('7') ? { id: `customer${from}` } : null);
  return {
    models,
    tools: [getOrder],
    learn: false,
    ingress: { port: 0 },
    telnyx: {
      ...telnyx.access,
      publicKey: telnyx.publicKey,
      numbers: {
        [LINE]: { sms: { help: HELP }, voice: { pin } },
        [CALLBACK_LINE]: { voice: { callback, connectionId: 'connection-1' } },
      },
    },
    voice: {
      disclosures: {
        us: { prefixes: ['+1'], text: DISCLOSURE },
        california: { prefixes: ['+1415'], text: 'This call is with a bot, and is recorded.' },
      },
    },
  };
}

export const sessionsOf = async (bridle: TestHarness, subjectId: string) =>
  (await bridle.auditor.sessions.list({ subjectId })).items.map(({ id }) => id).sort();

export const hears = ({ phone }: Leg, sentences: number) => until(() => phone.sentencesHeard >= sentences);

/** Listens to each prompt to its end, and answers it. Gives the session, once the greeting has played. */
export async function passGate(bridle: TestHarness, leg: Leg): Promise<string> {
  await hears(leg, 2);
  leg.phone.press('1');
  await hears(leg, 3);
  leg.phone.press(`${PIN}#`);
  await hears(leg, 4);
  const ids = await sessionsOf(bridle, `customer${leg.from}`);
  expect(ids).not.toEqual([]);
  return ids.at(-1) as string;
}
