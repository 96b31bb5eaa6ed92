import { expect, test } from 'vitest';
import { mcp } from '../../index.ts';
import { ownHarness } from '../support/harness.ts';
import { historiesOf, textIn } from '../support/history.ts';
import { startMcpServer } from '../support/mcp-http.ts';
import { toolNamed } from '../support/mcp-source.ts';
import { call, useProvider } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';

const provider = await useProvider();

test('two users act at once as themselves, and a rejected one waits for a fresh credential', async () => {
  const valid = new Set(['Bearer ann-5ecret', 'Bearer bob-5ecret', 'Bearer new-5ecret']);
  const server = await startMcpServer({
    revision: '2025',
    tools: [
      { name: 'save', run: () => `Saved with ${server.calls.at(-1).headers.get('authorization')}` },
      { name: 'find' },
    ],
    intercept({ headers: { authorization } }, response) {
      return authorization !== undefined && !valid.has(authorization) && Boolean(response.writeHead(401).end());
    },
  });
  const readBack = async (args, _, context) => (await (await toolNamed(source, 'find')).run(args, context)) === 'ok';
  const source = mcp({ url: server.url, credential: 'github', tools: { save: { tier: 'write', readBack } } });
  const bridle = await ownHarness({ models: { fetch: provider.model('anthropic') }, tools: [source] });
  const callsFor = (who) =>
    server.calls.flatMap(({ name, args, headers }) =>
      args.who === who ? `${name} ${headers.get('authorization')}` : [],
    );

  const scripts = ['ann', 'bob'].map((who) => provider.script(call('save', { who }), 'Saved [e2].'));
  const [ann, bob] = await Promise.all(
    ['ann', 'bob'].map((who, at) => bridle.run(scripts[at].input, { credentials: { github: `${who}-5ecret` } })),
  );
  for (const who of ['ann', 'bob']) {
    expect(callsFor(who)).toEqual([`save Bearer ${who}-5ecret`, `find Bearer ${who}-5ecret`]);
  }
  expect(scripts[0].results()).toEqual(['[e2] Saved with Bearer [redacted]']);

  valid.delete('Bearer ann-5ecret');
  const later = provider.script(call('save', { who: 'ann again' }), 'Saved.');
  await bridle.say(ann.id, later.input);
  expect(await bridle.data(ann.id, 'agent.call_paused')).toMatchObject([{ awaits: 'credentials', names: ['github'] }]);
  expect(callsFor('ann again')).toEqual([]);

  await bridle.operator.sessions.supplyCredentials(ann.id, { credentials: { github: 'new-5ecret' } });
  await until(async () => expect(later.requests).toHaveLength(2));
  await bridle.reaches(ann.id, 'idle');
  expect(callsFor('ann again')).toEqual(['save Bearer new-5ecret', 'find Bearer new-5ecret']);

  for (const { id } of [ann, bob]) {
    await bridle.operator.sessions.close(id);
    expect(textIn([await historiesOf(bridle.temporal, id), await bridle.events(id)])).not.toContain('5ecret');
  }
  expect(textIn([bridle.logs, bridle.infos, provider.requests])).not.toContain('5ecret');
});
