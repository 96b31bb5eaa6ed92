import { expect, test } from 'vitest';
import { candidatesFor } from '../../memory/priming.ts';

const learner = { tenant: 'default', agent: 'a', audience: 'operator', workRole: 'w', actor: 'ann', metadata: {} };
const source = { type: 'tool', name: 'query' };
const schema = (id, more = {}) => ({
  id,
  kind: 'schema',
  text: `${id} in full`,
  outline: id,
  provides: [id],
  source,
  ...more,
});
const procedure = (id, score, dependsOn) => ({ id, kind: 'procedure', text: id, score, dependsOn, source });
const known = [...['pets', 'vets', 'bills', 'rooms'].map((id) => schema(id)), schema('wages', { planes: ['hr'] })];

async function primed(ranked, request = {}) {
  const engine = { recall: async () => ranked, list: async () => ({ items: known }) };
  const defaults = { query: '', planes: [], topics: [], tokens: 1000, shown: new Map() };
  return (await candidatesFor(engine, learner, { ...defaults, findPrivate: async () => [], ...request })).map(
    ({ text }) => text,
  );
}

test('the closest procedures and schemas are primed whole, and the other schemas in outline', async () => {
  const ranked = [procedure('best', 10, ['rooms']), known[2], procedure('near', 7), known[1], procedure('far', 5)];
  expect(await primed(ranked)).toEqual(['best', 'near', 'rooms in full', 'bills in full', 'vets', 'pets']);
});

test('a message that matches nothing still gets the outlines', async () => {
  expect(await primed([])).toEqual(['pets', 'vets', 'bills', 'rooms']);
});

test('within a session an outline may give way to the whole schema, and never the reverse', async () => {
  const shown = new Map(Object.entries({ pets: 'pets', vets: 'vets in full', bills: 'bills' }));
  expect(await primed([known[0]], { shown })).toEqual(['pets in full', 'rooms']);
});
