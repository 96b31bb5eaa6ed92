import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forGemini } from '../../models/gemini-schema.ts';
import { lowerSchema } from '../../models/tool-schema.ts';
import type { JsonObject } from '../../values/json.ts';
import { APIS } from '../support/provider.ts';
import { ask, mocked } from './setup.ts';

const text = { type: 'string' };
const branch = (kind: string, field: string) => ({
  properties: { kind: { const: kind }, [field]: text },
  required: ['kind', field],
});
const union = { anyOf: [branch('id', 'id'), branch('mail', 'mail')] };

test('leaves a plain object schema as it is', () => {
  const plain = { type: 'object', properties: { not: text }, required: ['not'], additionalProperties: false };
  expect(lowerSchema(plain)).toEqual(plain);
});

test('merges the branches of a root union, and describes the choice', () => {
  expect(lowerSchema(union)).toEqual({
    type: 'object',
    properties: { kind: { anyOf: [{ const: 'id' }, { const: 'mail' }] }, id: text, mail: text },
    required: ['kind'],
    description: expect.stringContaining(JSON.stringify(union)),
  });
});

test('follows allOf and a recursive root reference', () => {
  const node: JsonObject = {
    allOf: [branch('a', 'x'), { properties: { next: { $ref: '#/$defs/a%20node' } } }, { $ref: '#' }],
  };
  expect(lowerSchema({ $ref: '#/$defs/a%20node', $defs: { 'a node': node } })).toMatchObject({
    properties: { x: text, next: { $ref: '#/$defs/a%20node' } },
    required: ['kind', 'x'],
    $defs: { 'a node': node },
  });
});

test('rewrites older drafts, bare arrays and broken references', () => {
  const properties = {
    pair: { type: 'array', items: [text, text] },
    list: { type: 'array', required: true },
    gone: { $ref: '#/anyOf/0' },
  };
  expect(lowerSchema({ $schema: 'draft-04', properties })).toEqual({
    type: 'object',
    properties: {
      pair: { type: 'array', prefixItems: [text, text], items: {} },
      list: { type: 'array', items: {} },
      gone: {},
    },
  });
});

test('for Gemini, cuts each loop of references once, and requires only what is declared', () => {
  const to = (name: string) => ({ $ref: `#/$defs/${name}` });
  const $defs = {
    a: { properties: { b: to('b') }, required: ['b', 'other'] },
    b: { anyOf: [to('a'), to('c')] },
    c: text,
  };
  const properties = { first: to('a'), required: { const: { required: ['kept'] } } };
  expect(forGemini(lowerSchema({ properties, $defs }))).toEqual({
    type: 'object',
    properties,
    $defs: { ...$defs, a: { properties: { b: { description: 'Has the schema at #/$defs/b' } }, required: ['b'] } },
  });
});

test('gives an object schema for any input', () => {
  const keyword = fc.constantFrom(
    'anyOf',
    'oneOf',
    'allOf',
    '$ref',
    '$defs',
    'properties',
    'required',
    'type',
    'items',
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 4 }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('#', '#/$defs', '#/anyOf/0', '#/%', '#/__proto__', 'array', null, true, 1),
      tie('schema'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  fc.assert(
    fc.property(schema, (original) => {
      const lowered = forGemini(lowerSchema(original as JsonObject));
      expect(lowered).toMatchObject({ type: 'object', properties: {} });
      expect(Object.keys(lowered).filter((key) => /Of$|^\$ref$/.test(key))).toEqual([]);
    }),
  );
});

test.each(APIS)('%s accepts awkward schemas', async (api) => {
  const { model, provider } = await mocked(api, []);
  const schemas: JsonObject[] = [{}, text, union, { properties: { 'filter[name]': text }, required: ['filter[name]'] }];
  await ask(model, {
    tools: schemas.map((inputSchema, index) => ({ name: `t${index}`, description: '', inputSchema })),
  });
  expect(JSON.stringify(provider.requests[0]?.body.tools)).toContain('filter[name]');
});
