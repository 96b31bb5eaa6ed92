import { expect, test } from 'vitest';
import { hasOneSpeaker } from '../../memory/lessons.ts';
import { privateScope, reachOf } from '../../memory/scopes.ts';

const base = { tenant: 't', agent: 'a', audience: 'operator', workRole: 'w', actor: 'key', metadata: {} };
const hook = { actor: 'webhook:mail' };

test.each([
  ['an actor', {}, {}, true],
  ['the same metadata in another order', { metadata: { a: 1, b: 2 } }, { metadata: { b: 2, a: 1 } }, true],
  ['metadata that differs deep down', { metadata: { user: { id: 1 } } }, { metadata: { user: { id: '1' } } }, false],
  ['the same metadata through another key', { metadata: { a: 1 } }, { metadata: { a: 1 }, actor: 'other' }, false],
  ["a webhook's deliveries", hook, hook, false],
  ["a webhook's deliveries for one subject", { ...hook, subjectId: 's' }, { ...hook, subjectId: 's' }, true],
])('words pass between sessions, or not: %s', (_, first, second, passes) => {
  const scope = privateScope({ ...base, ...first, sessionId: '1' });
  const { scopes, reaches } = reachOf({ ...base, ...second, sessionId: '2' });
  expect(scopes.some(({ key }) => key === scope.key) && reaches({ kind: 'correction', scope })).toBe(passes);
});

test.each([
  ['operator', ['key'], true],
  ['operator', ['key', 'colleague'], false],
  ['customer', ['key', 'bridle:subject'], true],
  ['customer', ['bridle:subject', 'colleague'], false],
])("a summary is kept only of one person's words: %s %j", (audience, actors, isKept) => {
  const session = { identity: { ...base, audience }, directors: new Set(actors) };
  expect(hasOneSpeaker(session)).toBe(isKept);
});
