import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { ToolContext } from '../../index.ts';
import { creditsFor, openProduceDatabase } from '../../seeds/index.ts';
import { creditTool } from '../../seeds/produce/credits.ts';
import { attemptTool } from '../../tools/attempt.ts';
import { scratchFolder } from '../setup/processes.ts';

test('a credit is written once for a key, once for a complaint, and only for what is due', async () => {
  const database = await openProduceDatabase(join(await scratchFolder(), 'produce'));
  const attempt = (idempotencyKey: string, changes = {}) => {
    const args = { orderId: 'SO-4098', cents: 8550, ...changes };
    return attemptTool(creditTool(database), args, {
      idempotencyKey,
      signal: new AbortController().signal,
    } as ToolContext);
  };
  const refusal = (text: string) => ({ refused: true, text: expect.stringContaining(text) });

  expect(await attempt('a', { cents: 8551 })).toMatchObject(refusal('is $85.50'));
  expect(await attempt('a', { orderId: 'SO-4099' })).toMatchObject(refusal('no complaint'));
  const first = await attempt('a');
  expect(first).toMatchObject({ ok: true });
  expect(await attempt('a')).toEqual(first);
  expect(await attempt('b')).toMatchObject(refusal('already had credit'));
  expect(await creditsFor(database, 'CP-700')).toHaveLength(1);
  await database.close();
});
