import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { DEFAULT_LIMITS } from '../../features/scripts/options.ts';
import { scriptTool } from '../../features/scripts/tool.ts';
import { tool } from '../../index.ts';
import { Dictionary } from '../../privacy/dictionary.ts';
import { restoreValue } from '../../privacy/restore.ts';
import { hasFeature } from '../support/features.ts';
import { until } from '../support/waiting.ts';
import { shop, useScripts } from './support.ts';

const { tools, ran, reads } = shop(40);
const echo = tool({
  name: 'crm.echo',
  tier: 'read',
  description: 'Gives its argument back',
  input: z.object({ value: z.unknown() }),
  run: ({ value }) => ({ value }),
});
const account = tool({
  name: 'account',
  tier: 'read',
  description: 'An account',
  input: z.object({}),
  run: () => '{"id":12345678901234567891}',
});
const { bridle, model, job, outcome, run } = await useScripts({
  tools: [...tools, echo, account],
  scripts: { time: '1s', memoryMb: 32 },
  limits: { writesPerTurn: 20, toolCallsPerTurn: 200, stepsPerRun: 30 },
});
beforeEach(() => {
  ran.length = 0;
});

const OVERCHARGED = `
  const orders = await Promise.all((await list_orders()).map((id) => get_order({ id })));
  const wrong = orders.filter((order) => order.charged !== order.total);`;
const pending = (sessionId: string) =>
  bridle.reviewer.proposals.list({ sessionId, status: 'pending' }).then(({ items }) => items);

describe('a script', () => {
  test('makes its calls as ordinary steps, and the model sees only what it returns', async () => {
    const before = model.requests.length;
    const { session, result, calls, sent } = await run(
      `${OVERCHARGED}
      for (const { id } of wrong) await flag_order({ id });
      return { flagged: wrong.length, excess: wrong.reduce((sum, each) => sum + each.charged - each.total, 0) };`,
      { reply: ({ label }) => `I flagged 8 orders, which were overcharged by $84.00 [${label}].` },
    );
    expect(result).toEqual({ flagged: 8, excess: 84 });
    expect(calls).toEqual({ list_orders: 1, get_order: 40, flag_order: 8 });
    expect(ran.map(({ args }) => args.id)).toEqual([0, 5, 10, 15, 20, 25, 30, 35].map((n) => `ORD-${1000 + n}`));
    expect(session.reply).toMatchObject({ verified: true, evidence: [{ tool: 'run_script', kind: 'tool_result' }] });
    expect(session.reply?.effects).toHaveLength(8);
    expect(model.requests.length - before).toBe(2);
    expect(sent).not.toContain('ORD-10');
    expect(reads.most).toBeGreaterThan(4);
    expect(await bridle.data(session.id, 'agent.effect_started')).toHaveLength(8);
  });

  test.each([
    ['a last expression', `(await get_order('ORD-1001')).total`, 201],
    ['a function that it calls', 'async function main() { return (await tools.list_orders()).length }\nmain();', 40],
    ['a fenced block', '```js\nreturn (await list_orders({})).length\n```', 40],
    ['a tool passed to map', `(await Promise.all((await list_orders()).slice(0, 2).map(get_order)))[1].total`, 201],
    [
      'a name that is no identifier',
      `[await crm_echo({ value: 'a' }), await tools['crm.echo']('b')]`,
      [{ value: 'a' }, { value: 'b' }],
    ],
    ['a long id, which stays exact', '(await account()).id', '12345678901234567891'],
    [
      'localeCompare',
      `['pear', 'Quince', 'Äpfel', 'fig'].sort((a, b) => a.localeCompare(b))`,
      ['Äpfel', 'fig', 'pear', 'Quince'],
    ],
    [
      'what JSON would lose',
      `const o = await get_order('ORD-1001'); return [o.total * o.id, new Set([o.id]), new Map([['a', o.total]])]`,
      ['NaN', ['ORD-1001'], { a: 201 }],
    ],
  ])('may be written with %s', async (_, code, expected) => {
    expect((await run(code)).result).toEqual(expected);
  });

  test('goes on until the calls that it did not await have ended', async () => {
    const { logs } = await run(
      `['ORD-1001', 'ORD-1002'].forEach(async (id) => { await get_order({ id }); console.log(await flag_order({ id })); })`,
    );
    expect(logs).toBe('{"done":"ORD-1001"}\n{"done":"ORD-1002"}');
  });

  test('can catch any number of failed look-ups', async () => {
    const { result, failedCalls, note } = await run(`
      let missing = 0;
      for (let n = 0; n < 12; n++) await get_order({ id: 'X-' + n }).catch(() => missing++);
      return missing;`);
    expect({ result, failedCalls }).toEqual({ result: 12, failedCalls: { get_order: 12 } });
    expect(note).toContain('No such order');
  });

  test('can read one record for many rows, and have many rows denied', async () => {
    const { failedCalls, error } = await run(`
      for (let n = 0; n < 10; n++) await get_order('ORD-1001');
      for (let n = 0; n < 10; n++) await refund({ id: 'ORD-1001', amount: 9999 }).catch(() => {});`);
    expect({ failedCalls, error }).toEqual({ failedCalls: { refund: 10 }, error: undefined });
  });

  test.each([
    'async function () { return (await list_orders())[0] }',
    'async function main() { return (await list_orders())[0] };',
    'async () => (await list_orders()).map((order) => order.id ?? order)[0]',
  ])('that is only a function runs it: %s', async (code) => {
    expect((await run(code)).result).toBe('ORD-1000');
  });

  test('that throws after an effect reports both, with the shapes of its results', async () => {
    const { ok, error, calls, note } = await run(
      `const o = await get_order('ORD-1001');\nawait flag_order(o.id);\nreturn o.lines.length`,
    );
    expect({ ok, calls }).toEqual({ ok: true, calls: { get_order: 1, flag_order: 1 } });
    expect(error).toMatch(/^TypeError.*\(at or after line [23]\)$/);
    expect(note).toContain('No result has the field lines');
    expect(note).toContain('get_order gives { id: string, total: number, charged: number }');
    expect(note).toContain('Do not repeat');
  });

  test.each([
    ['a syntax error', 'const a: number = 1', /SyntaxError.*\(1:7\).*no types/],
    ['a missing await', `return get_order('ORD-1001').total`, /Await it/],
    ['the entries of a promise', 'return Object.entries(list_orders()).length', /Await it/],
    ['the keys of a promise', 'return Object.keys(list_orders()).length', /Await it/],
    ['a spread promise', `return { ...get_order('ORD-1001') }`, /Await it/],
    [
      'an id taken for its record',
      'return (await list_orders()).filter((o) => !o.paid).length',
      /id has no field paid/,
    ],
    ['promises in its result', `return ['ORD-1001'].map(async (id) => id)`, /Await it/],
    ['an argument that is NaN', `await refund({ id: 'ORD-1001', amount: Number('x') })`, /amount is NaN/],
    ['a promise that never settles', 'await new Promise(() => {})', /nothing settles/],
    ['an error in a forEach', `[{}].forEach(async (row) => row.a.b); return 'done'`, /did not await: TypeError/],
    [
      'an error in a call that it drops',
      `async function main() { null.a }\nmain()\nreturn 'done'`,
      /did not await: TypeError/,
    ],
    ['a date format that would be ignored', `new Date().toLocaleString('en', { month: 'long' })`, /Use toISOString/],
    ['an endless loop', 'for (;;);', /more than 1 seconds/],
    ['endless recursion', 'const f = () => f() + f(); f()', /stack/i],
    ['too much memory', `const all = []; for (;;) all.push(new Array(1e5).fill('x'))`, /memory/],
    ['too much output', `return 'x'.repeat(2e6)`, /Return a summary/],
    [
      'endless refused calls',
      'for (;;) await Promise.allSettled([...Array(50)].map(() => get_order({})))',
      /calls were refused/,
    ],
  ])('with %s fails with the cause', async (_, code, message) => {
    const { ok, error } = await run(code);
    expect(ok).toBe(false);
    expect(error).toMatch(message);
    expect(ran).toEqual([]);
  });

  test('has no way out of its isolate, and keeps time in UTC', async () => {
    const { result } = await run(`
      const global = list_orders.constructor('return globalThis')();
      const names = ['process', 'require', 'fetch', 'setTimeout', 'std', 'os', 'WebAssembly', 'run_script'];
      return [names.filter((name) => name in global), await import('node:fs').then(() => true, () => false), new Date(0).getHours()];`);
    expect(result).toEqual([[], false, 0]);
  });
});

describe('the gate', () => {
  test('ends a script at a call out of sequence, and nobody is called in for it', async () => {
    const { session, error } = await run(
      `await Promise.allSettled((await list_orders()).map((id) => refund({ id, amount: 1 })))`,
    );
    expect(error).toContain('needs an earlier successful call of get_order');
    expect(session.status).toBe('idle');
    expect(await bridle.data(session.id, 'agent.tool_refused')).toHaveLength(16);
  });

  test('ends a script at a limit, even one that catches every error', async () => {
    const { error, calls } = await run(
      `for (const id of await list_orders()) await flag_order({ id }).catch(() => {}); return 'all done'`,
    );
    expect(error).toContain('at most 20 calls with an effect');
    expect(calls.flag_order).toBe(20);
    expect(ran).toHaveLength(20);
  });

  test('holds its proposals as one batch, each under its own policy and decision', async () => {
    const input = job(`${OVERCHARGED}
      const outcomes = await Promise.allSettled(wrong.map(async ({ id }, n) => {
        await refund({ id, amount: n === 1 ? 9999 : 10.5 });
        await flag_order({ id });
      }));
      return outcomes.map(({ status }) => status[0]).join('');`);
    const { id, status } = await bridle.run(input);
    expect(status).toBe('awaiting_approval');
    const rows = await pending(id);
    expect(rows).toHaveLength(7);
    expect(new Set(rows.map(({ batchId }) => batchId))).toEqual(new Set([expect.stringMatching(/^batch_/)]));
    expect(rows[0]?.provenance.predecessors).toMatchObject([{ tool: 'get_order', args: { id: 'ORD-1000' } }]);
    expect(ran).toEqual([]);

    for (const [n, { id, digest }] of rows.entries())
      await bridle.reviewer.proposals.decide(id, {
        decision: n === 2 ? 'reject' : 'approve',
        digest,
        reason: 'Checked',
      });
    await bridle.reaches(id, 'idle');
    expect(await outcome(id, input)).toMatchObject({
      result: 'frfrffff',
      calls: { refund: 6, flag_order: 6 },
      failedCalls: { refund: 2 },
    });
  });

  test('withdraws the proposals of a stopped script, and the model is later told what it had done', async () => {
    const { id } = await bridle.run(
      job(`await flag_order('ORD-1002'); await get_order('ORD-1001'); await refund({ id: 'ORD-1001', amount: 1 })`),
    );
    await bridle.operator.sessions.stop(id);
    await bridle.reaches(id, 'idle');
    expect(await pending(id)).toEqual([]);
    await bridle.say(id, 'Hello');
    expect(JSON.stringify(model.requests.at(-1)?.messages)).toMatch(/took effect: \{\\"flag_order\\":1\}/);
  });

  test("keeps a customer's script from waiting for a reviewer", async () => {
    const { ok, note } = await run(`await get_order('ORD-1001'); await propose_refund({ id: 'ORD-1001', amount: 1 })`, {
      session: { audience: 'customer', subject: { id: 'c1' } },
    });
    expect(ok).toBe(false);
    expect(note).toContain('A script cannot call propose_refund. Call it yourself.');
  });
});

test('a script that has lost its isolate goes on with the same clock and random numbers', async () => {
  const input = job(`
    const drawn = (await crm_echo({ value: [Math.random(), Date.now(), new Date().toISOString()] })).value;
    await flag_order('ORD-1002');
    const own = await get_order('ORD-1001');
    await refund({ id: own.id, amount: 1 });
    return Date.now() > drawn[1];`);
  const { id } = await bridle.run(input);
  // The runaway script takes the thread, and every isolate, with it.
  await run('for (;;);');
  await bridle.approve(id);
  await until(async () => expect((await outcome(id, input)).result).toBe(true));
  expect(ran.map(({ tool }) => tool)).toEqual(['flag_order', 'refund']);
});

test('a tool replay runs a script again on the recorded results, and no tool', async () => {
  const { session } = await run(`${OVERCHARGED} for (const { id } of wrong) await flag_order(id); return wrong.length`);
  ran.length = 0;
  expect((await bridle.auditor.sessions.replay(session.id, 'tool_replay')).diff).toEqual([]);
  expect(ran).toEqual([]);
});

test.skipIf(!hasFeature('forks'))("a fork's script does not repeat an effect", async () => {
  const { session } = await run(`return [await flag_order('ORD-1003'), await flag_order('ORD-1004')]`);
  const turnId = session.turn?.turnId;
  const fork = await bridle.operator.sessions.fork(session.id, { turnId, wait: true });
  expect((await outcome(fork.id, '')).result).toEqual([{ done: 'ORD-1003' }, { done: 'ORD-1004' }]);
  expect(ran).toHaveLength(2);
});

test('any value that a placeholder stands for stays text in a script', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary', minLength: 1 }), fc.constantFrom(...'\'"`'), (given, quote) => {
      const value = `${given}${quote}\\\${1}\n*/`;
      const dictionary = new Dictionary();
      dictionary.entries.set('NAME_001', { placeholder: 'NAME_001', value });
      const code = `/* NAME_001 */ return ${quote}NAME_001${quote} // NAME_001`;
      const restored = restoreValue(dictionary, { code }, scriptTool(DEFAULT_LIMITS).spec.inputSchema);
      expect(new Function(restored.code)()).toBe(value);
    }),
    { seed: 21, numRuns: 300 },
  );
});
