// The agents of the open sessions in test/fixtures/0.1.0/, and the private values that those sessions hold.
import { z } from 'zod';
import { type Config, TransportError, tool } from '../../index.ts';
import type { Provider } from '../support/provider.ts';

/** No four characters in a row of these occur in ordinary prose, so a part of one can be searched for. */
export const PRIVATE = {
  name: 'Xiomara Kwiatkowski',
  email: 'qzvik.wjorp@kvazq.xjq',
  preferred: 'pfuzz.gwyx@zhqol.xjq',
  remembered: 'bjuxo.vrakq@dzyph.xjq',
  inError: 'hwuqa.zlixk@tjovq.xjq',
  inRejection: 'mzeqy.fkuvo@wqyzt.xjq',
  inNote: 'gvoqz.nyxuj@rzaqk.xjq',
  listed: 'Vuxqel Jozwik',
  markedInMemory: 'kyzqo thwuv',
  markedField: 'zwuqi dvoxj',
  markedPrice: '8731.46',
};

const lot = z.object({ lot: z.string() });
const payment = lot.extend({ to: z.string() });
const marks = { 'grower.name': 'VENDOR', unitPrice: 'PRICE' };
const found = {
  grower: { name: PRIVATE.markedField },
  unitPrice: Number(PRIVATE.markedPrice),
  contact: PRIVATE.email,
};

/** While `outage` is set, the lot `down` cannot be looked up. */
export function orchard(provider: Pick<Provider, 'model'>, { outage = false } = {}): Config {
  const pays = { tier: 'irreversible', input: payment, private: marks, run: () => found } as const;
  const tools = [
    tool({
      name: 'look',
      tier: 'read',
      description: 'Look up a lot',
      input: lot,
      private: marks,
      retry: { attempts: 1 },
      run({ lot }) {
        if (lot === 'down' && outage) throw new TransportError(`The depot of ${PRIVATE.inError} is down`);
        if (lot === 'lost') throw new Error(`No such lot. Ask ${PRIVATE.inError} or ${PRIVATE.listed}`);
        return lot === 'long' ? { ...found, notes: 'plain words '.repeat(1800), last: found } : found;
      },
    }),
    tool({ name: 'refund', description: `Refund a lot of ${PRIVATE.listed}`, ...pays }),
    tool({ name: 'cancel', description: 'Cancel your order', confirm: true, autoApprove: 'true', ...pays }),
  ];
  const agent = (settings = {}) => ({
    instructions: `You work for ${PRIVATE.listed}.`,
    models: { fetch: provider.model('anthropic', { retry: { attempts: 1 }, ...settings }) },
    tools,
  });
  return {
    ...agent(),
    agents: { small: agent({ contextWindow: 8000 }) },
    privacy: { terms: { VENDOR: [PRIVATE.listed] } },
    // A session keeps the timeout that it began with, and these must still be open in any later year.
    idleTimeout: '36500d',
  };
}
