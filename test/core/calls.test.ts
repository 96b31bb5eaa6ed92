// Reading what a model wrote for a call.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { callsWrittenIn, holdsCall } from '../../core/rules/call-text.ts';
import { momentOf } from '../../core/types/moment.ts';
import { withAttributions } from '../../grounding/citations.ts';
import { jsonSchemaOf } from '../../values/json.ts';
import { sampleOf, withoutUnwantedNulls } from '../../values/json-schema.ts';

const NAMES = ['get_order', 'search'];
const CALL = '{"name": "get_order", "arguments": {"orderId": "A-1"}}';

describe('a call that is written as text', () => {
  test.each([
    CALL,
    `<tool_call>\n${CALL}\n</tool_call>`,
    `<tools>\n${CALL}\n</tools> It has been executed.`,
    `[TOOL_CALLS] [${CALL}]`,
    `<|tool_call|>[${CALL}]`,
    `functools[${CALL}]`,
    `\`\`\`json\n${CALL}\n\`\`\``,
    `${CALL}\n${CALL}`,
    '<|python_tag|>{"name": "get_order", "parameters": {"orderId": "A-1"}}',
    '{"type": "function", "function": {"name": "get_order", "arguments": "{\\"orderId\\":\\"A-1\\"}"}}',
  ])('is read from %j', (text) => {
    const calls = callsWrittenIn(text, NAMES).map(({ name, arguments: args }) => [name, JSON.parse(args)]);
    expect([calls, holdsCall(text, NAMES)]).toEqual([[['get_order', { orderId: 'A-1' }]], true]);
  });

  test.each([
    `The note says to send ${CALL}`,
    'Let me look. <tool_call>{"name": "get_order", "argum',
    '<tool_call>{"name": "delete_all", "arguments": {}}</tool_call>',
    '[TOOL_CALLS]get_order[ARGS]{"orderId": "A-1"}',
    '<function=get_order>\n<parameter=orderId>A-1</parameter>\n</function>',
    '<invoke name="get_order"><parameter name="orderId">A-1</parameter></invoke>',
    '<minimax:tool_call>get_order</minimax:tool_call>',
    '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>get_order',
    '<|tool_calls_section_begin|><|tool_call_begin|>functions.get_order:0',
    '<|channel|>commentary to=functions.get_order <|message|>{"orderId":"A-1"}',
    '<|START_ACTION|>[{"tool_name": "get_order", "parameters": {}}]',
    '<start_function_call>call:get_order{orderId:A-1}',
    '```tool_code\nprint(default_api.get_order(orderId="A-1"))\n```',
    '[get_order(orderId="A-1")]',
    'get_order({"orderId": "A-1"})',
    'Action: get_order\nAction Input: A-1',
    "{'name': 'get_order', 'arguments': {'orderId': 'A-1'}}",
  ])('is recognised, and not run, in %j', (text) => {
    expect([callsWrittenIn(text, NAMES), holdsCall(text, NAMES)]).toEqual([[], true]);
  });

  test.each([
    'I used get_order (the order look-up) for that.',
    'A search (by name) found nothing.',
    'search (by name) found nothing.',
    '{"name": "Desk lamp", "parameters": {"watts": 40}}',
    '```python\nprint(total(order_id="A-1"))\n```',
    'The function <b>works</b>.',
  ])('is not seen in %j', (text) => {
    expect([callsWrittenIn(text, NAMES), holdsCall(text, NAMES)]).toEqual([[], false]);
  });

  test('keeps its arguments, whatever they hold', () => {
    const property = fc.property(
      fc.dictionary(fc.string(), fc.oneof(fc.string({ unit: fc.constantFrom(...'{}"\\<>a ') }), fc.integer())),
      (args) => {
        const [call] = callsWrittenIn(
          `<tool_call>${JSON.stringify({ name: 'search', arguments: args })}</tool_call>`,
          NAMES,
        );
        expect(call.arguments).toBe(JSON.stringify(args));
      },
    );
    fc.assert(property, { seed: 1 });
  });
});

describe('arguments', () => {
  const line = z.object({ sku: z.string(), note: z.string().optional() });
  const schema = jsonSchemaOf(
    z.object({
      q: z.string(),
      limit: z.number().default(10),
      size: z.enum(['S', 'M']).optional(),
      until: z.string().nullable().optional(),
      anything: z.unknown().optional(),
      lines: z.array(line).optional(),
    }),
  );

  test('lose a null only where the schema does not take one', () => {
    const given = { q: 'mug', limit: null, size: null, until: null, anything: null, lines: [{ sku: 'a', note: null }] };
    expect(withoutUnwantedNulls(given, schema)).toEqual({
      q: 'mug',
      until: null,
      anything: null,
      lines: [{ sku: 'a' }],
    });
    const referring = {
      properties: { a: { $ref: '#/$defs/n' }, b: { type: 'string', nullable: true } },
      $defs: { n: { type: 'number' } },
    };
    expect(withoutUnwantedNulls({ a: null, b: null }, referring)).toEqual({ b: null });
  });

  test('are shown in the shape that would have worked, with what was right kept', () => {
    expect(sampleOf(schema, { query: 'mug', limit: '5', size: 'XL', lines: [{ sku: 'a' }] })).toBe(
      '{"q": <string>, "limit": <number>, "size": <"S" or "M">, "lines": [{"sku": "a"}]}',
    );
  });
});

test.each([
  ['UTC', 'Sunday 2027-03-28 00:30'],
  ['America/Los_Angeles', 'Saturday 2027-03-27 17:30'],
  ['Asia/Kathmandu', 'Sunday 2027-03-28 06:15'],
])('the time in %s', (zone, local) => {
  expect(momentOf(new Date('2027-03-28T00:30:00Z'), zone).local).toBe(local);
});

test('the labels that the harness attributed are shown after their sentences, except in a table', () => {
  const text = 'Hello. It has shipped. It cost $18 [e2].\n| A-1 | 18 |';
  const claims = ['It has shipped.', 'It cost $18.', '| A-1 | 18 |'].map((text) => ({ text, evidence: ['e2'] }));
  expect(withAttributions({ text, claims })).toBe('Hello. It has shipped. [e2] It cost $18 [e2].\n| A-1 | 18 |');
});
