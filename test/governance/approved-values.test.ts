// What runs is what was approved, whatever the schema does and whatever is deployed meanwhile.
import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { argumentsToRun, checkArguments } from '../../activities/arguments.ts';
import { tool } from '../../index.ts';
import { toJson } from '../../values/json.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { QUICK_RETRY } from '../support/stubs.ts';
import { latch } from '../support/waiting.ts';

const ran: Record<string, unknown[]> = {};
const day = z.iso.date().transform((text) => new Date(text));
const ref = z.string().default(() => randomUUID());
const cents = z.number();
const reset = () => Promise.reject(Object.assign(new Error('Reset'), { code: 'ECONNRESET' }));
const defined = (name: string, shape, { answer = () => 'Done', ...options } = {}) =>
  tool({
    name,
    description: name,
    tier: 'irreversible',
    input: shape instanceof z.ZodType ? shape : z.object(shape),
    retry: QUICK_RETRY,
    run(args) {
      ran[name] = [...(ran[name] ?? []), args];
      return answer();
    },
    ...options,
  });

/** By tool: its shape and options before and after a deploy, and what is proposed. */
const VOIDED = {
  transformed: [
    [{ cents, day }],
    [{ cents: cents.transform((each) => each * 100), day }],
    { cents: 50, day: '2027-03-01' },
  ],
  transformed_plain: [[{ cents }], [{ cents: cents.transform((each) => each * 100) }], { cents: 50 }],
  untransformed: [[{ cents: cents.transform((each) => each * 100) }], [{ cents }], { cents: 50 }],
  bound: [[{ who: z.string() }], [{ who: z.string() }, { bind: { who: 'subject.id' } }], { who: 'other' }],
  refined: [[{ cents }], [z.object({ cents }).refine((args) => args.cents <= 100)], { cents: 500 }],
  renamed: [[{ cents: cents.optional() }], [{ amount: cents.optional() }], { cents: 500 }],
  widened: [[{ cents }], [{ cents, currency: z.string().default('EUR') }], { cents: 500 }],
  narrowed: [[{ unit: z.enum(['USD', 'EUR']).default('USD') }], [{ unit: z.enum(['EUR']).default('EUR') }], {}],
};
const KEPT = {
  random: [[{ day, ref }], [{ day, ref }], { day: '2027-03-01' }],
  stamped: Array(2)
    .fill([z.object({ cents }).transform((args) => ({ ...args, id: randomUUID(), at: new Date() }))])
    .concat({ cents: 5 }),
  scaled: Array(2)
    .fill([{ cents: cents.transform((each) => each * 100) }])
    .concat({ cents: 5 }),
  bound_alike: [[{ who: z.string() }], [{ who: z.string() }, { bind: { who: 'subject.id' } }], { who: 'me' }],
};
const toolsAt = (release: 0 | 1) => [
  ...Object.entries({ ...VOIDED, ...KEPT }).map(([name, versions]) => defined(name, ...versions[release])),
  defined('resent', {}, { idempotent: release === 0, answer: reset }),
  defined('promoted', {}, { answer: reset, ...(release ? { tier: 'write', readBack: () => true } : { tier: 'read' }) }),
];

const provider = await useProvider();
const configAt = (release: 0 | 1) => ({ models: { fetch: provider.model('openai') }, tools: toolsAt(release) });
const bridle = await useHarness(configAt(0));

test('across a deploy, a proposal runs with the approved values or not at all, and the stricter config decides', async () => {
  const waiting = {};
  for (const [name, [, , args = {}]] of Object.entries({ ...VOIDED, ...KEPT, resent: [] })) {
    const script = provider.script(propose(name, args), 'Thank you.');
    waiting[name] = { script, id: (await bridle.run(script.input, { subject: { id: 'me' } })).id };
  }
  const [asked, deployed] = [latch(), latch()];
  const calling = async () => asked.open() ?? deployed.opened.then(() => call('promoted'));
  const open = await bridle.begin(provider.script(calling, calling, 'Thank you.').input);
  await asked.opened;
  await bridle.restart({ config: configAt(1) });
  deployed.open();

  const approved = {};
  for (const [name, { id }] of Object.entries(waiting)) approved[name] = await bridle.approve(id);
  for (const name of Object.keys(VOIDED)) {
    const { id, script } = waiting[name];
    await bridle.reaches(id, 'idle');
    const proposal = await bridle.reviewer.proposals.get(approved[name].id);
    expect([name, ran[name], proposal.status]).toEqual([name, undefined, 'failed']);
    expect([script.results()[0], JSON.stringify(proposal)]).toEqual(Array(2).fill(expect.stringContaining('void')));
  }
  for (const name of Object.keys(KEPT)) {
    await bridle.reaches(waiting[name].id, 'idle');
    expect([name, toJson(ran[name])]).toEqual([name, [approved[name].args]]);
  }
  expect(ran.random[0].day).toBeInstanceOf(Date);
  expect([(await bridle.deadLetter(waiting.resent.id)).reason, ran.resent.length]).toEqual(['outcome_unknown', 1]);
  await bridle.reaches(open, 'idle');
  expect(ran.promoted).toBeUndefined();
});

test('a value that would hide from a reviewer is refused', async () => {
  class Money {
    #cents: number;
    constructor(cents: number) {
      this.#cents = cents;
    }
    get cents() {
      return this.#cents;
    }
  }
  const hiding = defined('any', { cents: cents.transform((each) => new Money(each)) });
  expect(await checkArguments(hiding, { cents: 5 })).toEqual({ problem: expect.stringContaining('Money') });
});

test.each([
  '+1834567890123456789',
  '01834567890123456789',
  '1834567890123456789.',
  '.12345678901234567890123',
  '0x1975b0f2a1c2d3e5',
])('a schema may not round %s', async (id) => {
  expect(await checkArguments(defined('any', { id: z.coerce.number() }), { id })).toEqual({
    problem: expect.stringContaining('round'),
  });
});

describe('for any two schemas', () => {
  const field = fc.constantFrom(
    cents,
    cents.optional(),
    cents.default(7),
    cents.default(() => Math.random()),
    cents.max(100),
    cents.transform((each) => each * 100),
    cents.transform((each) => new Date(each)),
    cents.transform(String),
    day.prefault('2030-01-01'),
    z.object({ ref }).prefault({}),
    cents.transform((each) => [{ each, id: randomUUID(), at: Date.now() }]),
  );
  const shape = fc.dictionary(fc.constantFrom('a', 'b', 'c'), field);
  const input = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.nat(200), { noNullPrototype: true });

  test('the tool gets the recorded values or nothing, and always gets them if nothing has changed', () =>
    fc.assert(
      fc.asyncProperty(shape, fc.option(shape), input, async (before, after, given) => {
        const recorded = await checkArguments(defined('any', before), given);
        fc.pre('args' in recorded);
        const got = await argumentsToRun(defined('any', after ?? before), recorded).catch(() => undefined);
        if (got || !after) expect(toJson(got)).toEqual(recorded.args);
      }),
      { seed: 1, numRuns: 500 },
    ));
});
