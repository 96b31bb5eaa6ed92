import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../client/index.ts';
import { collect } from '../support/audit.ts';
import { useHarness } from '../support/harness.ts';
import { useProvider } from '../support/scripts.ts';
import { QUICK_RETRY } from '../support/stubs.ts';
import { latch, never, until } from '../support/waiting.ts';
import { watch } from '../support/watch.ts';

const provider = await useProvider();
const bridle = await useHarness({ models: { fetch: provider.model('anthropic', { retry: QUICK_RETRY }) } });
const { sessions } = bridle.operator;

test('text arrives while it is written, and the stream ends when the session closes', async () => {
  const hold = latch();
  const id = await bridle.begin(
    provider.script({ text: ['He', 'llo \ud83e', '\udd55'], holdAfterText: hold.opened }).input,
  );
  const screen = watch(bridle.operator, id);
  await until(() => screen.text() === 'Hello 🥕');
  expect((await sessions.get(id)).reply).toBeNull();

  hold.open();
  await bridle.reaches(id, 'idle');
  await sessions.close(id);
  await screen.ended;
  expect(screen.text()).toBe('Hello 🥕');
  expect(screen.events()).toEqual(await bridle.events(id));
});

test('an attempt that fails is taken back with a reset before the next one is shown', async () => {
  const cut = latch();
  const script = provider.script({ text: 'Hel', holdAfterText: cut.opened, cutAfterText: 'reset' }, 'Hello');
  const screen = watch(bridle.operator, await bridle.begin(script.input));
  await until(() => screen.text() === 'Hel');
  cut.open();

  await screen.sees('agent.replied');
  expect(screen.drafts()).toMatchObject([{ text: 'Hel' }, { type: 'reset' }, { text: 'Hello' }]);
});

test('a stop takes back the text so far', async () => {
  const id = await bridle.begin(provider.script({ text: 'Hel', holdAfterText: never }).input);
  const screen = watch(bridle.operator, id);
  await until(() => screen.text() === 'Hel');
  await sessions.stop(id);

  await screen.sees('agent.turn.completed');
  expect(screen.text()).toBe('');
});

test('a reload in mid-reply leaves the turn running, and resumes by cursor with the text so far', async () => {
  const hold = latch();
  const script = provider.script({ text: 'Hello', holdAfterText: hold.opened });
  const id = await bridle.begin(script.input);
  const before = watch(bridle.operator, id);
  await until(() => before.text() === 'Hello');
  await before.leave();

  const after = watch(bridle.operator, id, { after: before.events().at(-1)?.seq });
  await until(() => after.text() === 'Hello');
  hold.open();
  await after.sees('agent.session.checkpoint');
  expect([...before.events(), ...after.events()]).toEqual(await bridle.events(id));
  expect([after.text(), script.requests.length]).toEqual(['Hello', 1]);
});

test('a caller that stops waiting does not stop the turn', async () => {
  const [hold, caller] = [latch(), new AbortController()];
  const script = provider.script({ text: 'Hello', holdAfterText: hold.opened });
  const { id } = await sessions.create();
  const waiting = sessions.send(id, { input: script.input, wait: true }, { signal: caller.signal });
  await until(() => script.requests[0]);
  caller.abort();
  await expect(waiting).rejects.toThrow(/abort/);

  hold.open();
  expect((await bridle.reaches(id, 'idle')).reply?.text).toBe('Hello');
});

test('the client resumes by itself when its connection drops, with no event or text twice', async () => {
  const sockets: Socket[] = [];
  const relay = createServer((near) => {
    const far = connect(Number(new URL(bridle.url).port), '127.0.0.1');
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const cut = () => sockets.splice(0).map((socket) => socket.destroy());
  onTestFinished(() => void [relay.close(), cut()]);
  const url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;

  const hold = latch();
  const id = await bridle.begin(provider.script({ text: 'Hello', holdAfterText: hold.opened }).input);
  const screen = watch(createClient({ url, apiKey: bridle.keys.operator }), id);
  await until(() => screen.text() === 'Hello');
  cut();
  await until(() => screen.drafts().length === 3);
  hold.open();

  await screen.sees('agent.session.checkpoint');
  expect(screen.drafts()).toMatchObject([{ text: 'Hello' }, { type: 'reset' }, { text: 'Hello' }]);
  expect(screen.events()).toEqual(await bridle.events(id));
});

test('Last-Event-ID overrides the cursor, and past the end of a closed session gives 204', async () => {
  const { id } = await bridle.run(provider.script('Hello').input);
  await sessions.close(id);
  const { seq } = await sessions.get(id);
  const resume = (after: number) =>
    fetch(`${bridle.url}/v1/sessions/${id}/events?cursor=1`, {
      headers: {
        authorization: `Bearer ${bridle.keys.auditor}`,
        accept: 'text/event-stream',
        'last-event-id': String(after),
      },
    });

  const response = await resume(seq - 2);
  expect(response.headers.get('content-type')).toBe('text/event-stream');
  expect((await response.text()).match(/^id: .*\nevent: .*/gm)).toEqual(
    (await bridle.events(id)).slice(-2).map((event) => `id: ${event.seq}\nevent: ${event.type}`),
  );
  expect((await resume(seq)).status).toBe(204);
  expect(await collect(sessions.stream(id, { after: seq }))).toEqual([]);
});

test('following a session that does not exist fails at once', async () => {
  await expect(collect(sessions.stream('NOTHING'))).rejects.toMatchObject({ status: 404 });
});
