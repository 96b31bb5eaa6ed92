import { expect, test } from 'vitest';
import { primedMemories } from '../../core/prompt/text.ts';
import { momentOf } from '../../core/types/moment.ts';
import { TODAY } from '../../core/wording/index.ts';
import type { Memory, MemoryItem } from '../../memory/engine.ts';
import { candidatesFor } from '../../memory/priming.ts';
import { corrected, written } from '../../memory/revisions.ts';
import { saidOf } from '../../memory/said.ts';

const told = (text: string, saidAt: string): MemoryItem => ({
  ...{ scope: { key: 'ana' }, class: 'working', kind: 'correction', source: { type: 'actor', name: 'ana' } },
  ...{ text, saidAt: new Date(saidAt).toISOString() },
});
const stored = (item: MemoryItem, before?: Memory) => written(item.text, before, item)[1]?.[0] ?? before;

test("days are counted on the zone's calendar, also when its clocks change", () => {
  const memory = stored(told('The forklift service is tomorrow', '2027-03-27T22:30Z'));
  const saidIn = (zone: string) => saidOf(memory, momentOf(new Date('2027-03-28T22:10Z'), zone));
  expect(['UTC', 'Europe/Berlin', 'Asia/Tokyo'].map(saidIn)).toEqual([
    { local: 'Saturday 2027-03-27 22:30', daysAgo: 1 },
    { local: 'Saturday 2027-03-27 23:30', daysAgo: 2 },
    { local: 'Sunday 2027-03-28 07:30', daysAgo: 1 },
  ]);
});

test('a memory from before times were kept shows when it was written, and a handbook or a lesson shows none', () => {
  const old = { ...stored(told('Dock 2 is shut', '2027-01-01')), saidAt: undefined, writtenAt: '2027-01-02T08:00:00Z' };
  const others = [{ source: { type: 'api' }, ref: 'faq.md' }, { source: { type: 'tool' } }, { at: 'May' }];
  const now = momentOf(new Date('2027-01-05'), 'UTC');
  expect([{}, ...others].map((fields) => saidOf({ ...old, ...fields }, now)?.daysAgo)).toEqual([
    3,
    ...others.map(() => undefined),
  ]);
});

test('what is said again is the later word, a late write of the earlier changes nothing, and a correction is new', () => {
  const [first, again] = [told('Use dock 1', '2027-01-01'), told('use dock 1.', '2027-01-09')];
  const memory = stored(again, stored(first));
  expect(memory.saidAt).toBe(again.saidAt);
  expect([first, again].map((item) => written(memory.id, memory, item))).toEqual([['unchanged'], ['unchanged']]);
  expect(corrected(memory, { text: 'Use dock 3', source: { type: 'api' } })[0].saidAt).toBeUndefined();
});

test('the latest word is shown though older ones fill the limit, and none is dropped for resembling it', async () => {
  const ranked = [
    told('The forklift service is tomorrow', '2027-01-01T09:00Z'),
    told('The service of forklift 2 is on Friday', '2027-01-02T09:00Z'),
    told('The service of forklift 3 is on Friday', '2027-01-02T09:05Z'),
    told('The forklift service is at noon', '2027-01-03T09:00Z'),
    told('The forklift service has been put off until March', '2027-01-04T09:00Z'),
    told('The canteen has table service and new opening hours', '2027-01-04T09:30Z'),
  ].map((item) => stored(item));
  const engine = { recall: async () => ranked, list: async () => ({ items: [] }) };
  const learner = { tenant: 'default', agent: 'a', audience: 'operator', actor: 'ana', metadata: {} };
  const now = momentOf(new Date('2027-01-04T12:00Z'), 'UTC');
  const request = { query: 'forklift service', planes: [], topics: [], tokens: 2500, now, shown: new Map() };
  const memories = (await candidatesFor(engine, learner, request)).map((each) => ({ ...each, label: 'e' }));

  const [heading, ...lines] = primedMemories(TODAY, memories).split('\n');
  expect(heading).toContain('the one said later holds');
  expect(lines.map((line) => line.replace('[e] (correction, from a colleague, ', '('))).toEqual([
    '(said today, Monday 2027-01-04 09:00) "The forklift service has been put off until March"',
    '(said 3 days ago, Friday 2027-01-01 09:00) "The forklift service is tomorrow"',
    '(said 2 days ago, Saturday 2027-01-02 09:00) "The service of forklift 2 is on Friday"',
    '(said 2 days ago, Saturday 2027-01-02 09:05) "The service of forklift 3 is on Friday"',
    '(said yesterday, Sunday 2027-01-03 09:00) "The forklift service is at noon"',
  ]);
  // A customer's word never overrules the team's by being later.
  expect(primedMemories(TODAY, [memories[1], { ...memories[0], from: 'subject' }])).not.toContain('later holds');
});
