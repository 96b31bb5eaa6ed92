import { readFile } from 'node:fs/promises';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { dynamicTool, jsonSchema, tool as sdkTool, zodSchema } from 'ai';
import { type } from 'arktype';
import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod/v3';
import { argumentsToRun, checkArguments } from '../../activities/arguments.ts';
import { aiSdkTool, aiSdkTools, CredentialRejected, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { attemptTool } from '../../tools/attempt.ts';
import { loadConfigFile } from '../../workers/config-file.ts';
import { ownHarness } from '../support/harness.ts';

const about = { name: 'order', description: 'An order', tier: 'read' } as const;
const withInput = (input, options = {}) => tool({ ...about, input, run: (args) => args, ...options });
const ORDER = { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] } as const;

describe('schemas', () => {
  test.for([
    ['JSON Schema', ORDER],
    ['a JSON Schema whose root refers', { $ref: '#/definitions/order', definitions: { order: ORDER } }],
    ['zod 3', z3.object({ id: z3.string() })],
    ['zod mini', mini.object({ id: mini.string() })],
    ['valibot', toStandardJsonSchema(v.object({ id: v.string() }))],
    ['ArkType', type({ id: 'string' })],
    ['jsonSchema()', jsonSchema(ORDER)],
    ['zodSchema()', zodSchema(z3.object({ id: z3.string() }))],
    ['a lazy schema', () => jsonSchema(ORDER)],
  ])('%s is shown, checks calls, and checks options', async ([, input]) => {
    const made = withInput(input, { bind: { id: 'subject.id' } });
    expect(made.spec.inputSchema).toMatchObject(ORDER);
    expect(made.spec.inputSchema).not.toHaveProperty('$schema');
    expect(await checkArguments(made, { id: 'A1' })).toEqual({ args: { id: 'A1' } });
    expect(await checkArguments(made, { id: 1 })).toEqual({ problem: expect.stringMatching(/^id: /) });
    for (const option of [
      { bind: { di: 'actor' } },
      { recipients: ['di'] },
      { requires: [{ tool: 'a', same: ['di'] }] },
    ])
      expect(() => withInput(input, option)).toThrow('names "di"');
  });

  let fresh = 0;
  const key = () => `k${fresh++}`;
  test.for([
    ['zod 3', z3.object({ n: z3.string().transform(Number), key: z3.string().default(key) })],
    ['ArkType', type({ n: 'string.numeric.parse', key: ['string', '=', key] })],
    [
      'valibot',
      toStandardJsonSchema(v.object({ n: v.pipe(v.string(), v.transform(Number)), key: v.optional(v.string(), key) })),
    ],
  ])('%s: a transform runs once, and a default stays as it was recorded', async ([, input]) => {
    const made = withInput(input);
    const checked = await checkArguments(made, { n: '12' });
    expect(checked).toEqual({ args: { n: 12, key: expect.any(String) }, raw: { n: '12' } });
    expect(await argumentsToRun(made, checked)).toEqual(checked.args);
    expect(await checkArguments(made, { n: '12345678901234567891' })).toHaveProperty('problem');
  });

  test('a schema that gives no JSON Schema says what to add, and then checks calls, asynchronously too', async () => {
    const known = v.checkAsync(async (id) => id === 'A1', 'no such order');
    const input = v.objectAsync({ id: v.pipeAsync(v.string(), known) });
    expect(() => withInput(input)).toThrow(/Tool "order": input: .*toStandardJsonSchema.*`jsonSchema`/);
    expect(() => withInput(toStandardJsonSchema(v.object({ id: v.bigint() })))).toThrow(
      /valibot cannot write.*`jsonSchema`/,
    );
    expect(() => withInput(jsonSchema(Promise.resolve(ORDER)))).toThrow('is a promise');
    const made = withInput(input, { jsonSchema: ORDER });
    expect(await made.parse({ id: 'A1' })).toEqual({ ok: true, value: { id: 'A1' } });
    expect(await made.parse({ id: 'B2' })).toEqual({ ok: false, problem: 'id: no such order' });
  });

  test.for([
    [undefined, 'expected a zod schema'],
    [{ id: 'string' }, 'expected a zod schema'],
    [{ type: z.string() }, 'an object of them'],
    [{ type: 'string' }, 'expected an object schema'],
    [type('string'), 'expected an object schema'],
    [z.object({ at: z.date() }), 'a model can only write JSON'],
    [{ type: 'object', properties: { id: { $ref: '#/nowhere' } } }, 'is not in the schema'],
  ])('what is no object schema is refused (%#)', ([input, problem]) => {
    expect(() => withInput(input)).toThrow(problem);
  });
});

describe('AI SDK tools', () => {
  const inputSchema = z.object({ id: z.string() });
  const source = (parts = {}) => sdkTool({ description: 'An order', inputSchema, execute: () => 'ok', ...parts });
  const context = { idempotencyKey: 'key-1', actor: 'ann', signal: new AbortController().signal };
  const attempt = (parts, options = {}) =>
    attemptTool(aiSdkTool(source(parts), { ...about, ...options }), { id: 'A1' }, context);

  test('execute gets the key, the signal and a context', async () => {
    const calls = [];
    await attempt({ execute: (...given) => calls.push(given) });
    await attempt({ execute: (...given) => calls.push(given) }, { context: ({ actor }) => ({ user: actor }) });
    const call = { toolCallId: 'key-1', abortSignal: context.signal, messages: [] };
    expect(calls).toEqual([
      [{ id: 'A1' }, { ...call, experimental_context: context }],
      [{ id: 'A1' }, { ...call, experimental_context: { user: 'ann' } }],
    ]);
  });

  test("a generator's last value is the result, and an error after its first is no refusal", async () => {
    const yielding = (last) => ({
      async *execute() {
        yield 'working';
        yield last();
      },
    });
    expect(await attempt(yielding(() => 'done'))).toMatchObject({ ok: true, text: 'done' });
    const refusal = () => Promise.reject(Object.assign(new Error('Conflict'), { status: 409 }));
    expect(await attempt(yielding(refusal), { tier: 'irreversible' })).toMatchObject({ mayHaveRun: true });
    expect(await attempt({ execute: refusal }, { tier: 'irreversible' })).toMatchObject({ kind: 'result', ok: false });
  });

  test('toModelOutput gives the result, as its version calls it, and hooks get the whole output', async () => {
    const execute = () => ({ status: 'sent', secret: 's' });
    const v6 = { execute, toModelOutput: ({ input, output }) => ({ type: 'json', value: [input.id, output.status] }) };
    const v5 = { execute, toModelOutput: ({ status }) => ({ type: 'text', value: status }) };
    const write = { tier: 'write', readBack: (_, { secret }) => secret === 's' };
    expect(await attempt(v6, { sdkVersion: 6, ...write })).toMatchObject({ ok: true, text: '["A1","sent"]' });
    expect(await attempt(v5, { sdkVersion: 5 })).toMatchObject({ ok: true, text: 'sent' });
    expect(() => attempt(v5)).toThrow('sdkVersion');

    const showing = (shown) => attempt({ toModelOutput: () => shown }, { sdkVersion: 6 });
    expect(await showing({ type: 'error-text', value: 'Gone' })).toMatchObject({ ok: false, text: 'Gone' });
    const parts = [
      { type: 'text', text: 'A chart' },
      { type: 'image-data', data: 'AAAA', mediaType: 'image/png' },
    ];
    expect(await showing({ type: 'content', value: parts })).toMatchObject({ text: 'A chart\n[image/png left out]' });
  });

  test.for([true, () => false])('needsApproval (%s) is kept, or set aside by name', (needsApproval) => {
    const make = (options) => () => aiSdkTool(source({ needsApproval }), { ...about, ...options });
    const autoApproved = { tier: 'irreversible', autoApprove: 'true' };
    for (const options of [{}, { tier: 'write', readBack: () => true }, autoApproved]) {
      expect(make(options)).toThrow('needsApproval');
      expect(make({ ...options, needsApproval: false })).not.toThrow();
    }
    expect(make({ tier: 'irreversible' })().spec.autoApprove).toBeNull();
  });

  test('each tool of a set needs a tier, and one that cannot run here is refused', () => {
    const dynamic = dynamicTool({ description: 'Any', inputSchema: jsonSchema(ORDER), execute: () => 1 });
    const set = { dynamic, plain: source(), client: source({ execute: undefined }) };
    const entries = { dynamic: 'read', plain: { name: 'renamed', tier: 'egress' }, client: false };
    expect(aiSdkTools(set, entries).map(({ spec }) => `${spec.name} ${spec.tier}`)).toEqual([
      'dynamic read',
      'renamed egress',
    ]);
    expect(() => aiSdkTools(set, { ...entries, plain: undefined })).toThrow('"plain": give it a tier');
    expect(() => aiSdkTools(set, { ...entries, plain: {} })).toThrow('"plain": tier');
    expect(() => aiSdkTools(set, { ...entries, plian: 'read' })).toThrow('"plian": the set has no such tool');
    expect(() => aiSdkTools(set, { ...entries, client: 'read' })).toThrow('no execute');
    expect(() => aiSdkTool(source({ description: undefined }), { name: 'a', tier: 'read' })).toThrow('description');
  });
});

test("the guide's example looks up, waits for approval, and refunds", async () => {
  const [page, file] = await Promise.all(
    ['docs/guides/existing-tools.md', 'examples/existing-tools.ts'].map((path) => readFile(path, 'utf8')),
  );
  expect(file.replace(/\s/g, '')).toContain(/```ts(.*?)```/s.exec(page)[1].replace(/\s/g, ''));

  const args = { orderId: 'A1' };
  const fetch = scriptedModel([
    {
      calls: [
        { name: 'getOrder', args },
        { name: 'get_stock', args: { sku: 'lamp' } },
      ],
    },
    ({ results }) => ({
      calls: [{ name: 'propose_refund', args: { args, rationale: 'It is owed.', evidence: [results[0].label] } }],
    }),
    ({ results }) => `It is refunded [${results.at(-1).label}].`,
  ]);
  const bridle = await ownHarness({ ...(await loadConfigFile('examples/existing-tools.ts')), models: { fetch } });
  const { id } = await bridle.run('Refund A1');
  await bridle.approve(id);
  await bridle.reaches(id, 'idle');
  expect(fetch.requests.at(-1).results.map(({ text }) => text)).toEqual([
    '{"orderId":"A1","cents":1900}',
    '{"sku":"LAMP","units":12}',
    expect.stringContaining('{"refunded":"A1"}'),
  ]);
});

test('an AI SDK tool gets the credentials that it names, and can reject one until it has yielded', async () => {
  const attemptWith = (execute) => {
    const source = sdkTool({ description: 'Save', inputSchema: z.object({}), execute });
    const made = aiSdkTool(source, { name: 'save', tier: 'irreversible', credentials: ['git'] });
    expect(made.credentials).toEqual(['git']);
    return attemptTool(made, {}, { credentials: { git: 'token' }, signal: new AbortController().signal });
  };
  const rejected = new CredentialRejected('git');
  expect(await attemptWith((_, call) => call.experimental_context.credentials.git)).toMatchObject({ text: 'token' });
  expect(await attemptWith(() => Promise.reject(rejected))).toMatchObject({ credential: 'git', mayHaveRun: false });
  const late = async function* () {
    yield 'started';
    throw rejected;
  };
  expect(await attemptWith(late)).toMatchObject({ code: 'error', mayHaveRun: true });
});
