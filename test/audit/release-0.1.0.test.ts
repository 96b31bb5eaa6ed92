// What 0.1.0 stored still opens, and is still masked. The fixtures never change: see test/fixtures/0.1.0/README.md.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chainFlaw, manifestFlaw, signatureFlaw } from '../../audit/integrity.ts';
import { lacksBody, type Recording } from '../../audit/recording.ts';
import { fullReplay } from '../../audit/replay.ts';
import { sentRequest } from '../../audit/sent.ts';
import { eventOf } from '../../core/events/recorded.ts';
import { fold } from '../../core/fold/index.ts';
import { newSession } from '../../core/session/state.ts';
import type { SentRequest } from '../../resources/sent-request.ts';
import type { Store } from '../../store/index.ts';
import { canonical } from '../../values/digest.ts';
import { RULEBOOK } from '../../workers/features.ts';
import { entriesOf } from '../models/wire-rules.ts';
import { hasFeature } from '../support/features.ts';
import { TestHarness } from '../support/harness.ts';
import { newInstallation, openDatabase } from '../support/installation.ts';
import { type Provider, startProvider } from '../support/provider.ts';
import { until } from '../support/waiting.ts';
import { restore } from './dump.ts';
import { orchard, PRIVATE } from './orchard.ts';

const bytesOf = (file: string) => readFileSync(join(import.meta.dirname, '../fixtures/0.1.0', file));
const read = (name: string) => JSON.parse(gunzipSync(bytesOf(`${name}.json.gz`)).toString());

/** A request without the fields that later releases add. */
function asIn010({ system, tools, messages }: SentRequest) {
  const only = (value: object, ...keys: string[]) =>
    Object.fromEntries(Object.entries(value).filter(([key, each]) => keys.includes(key) && each !== undefined));
  return {
    system,
    tools: tools.map((tool) => only(tool, 'name', 'description', 'inputSchema')),
    messages: messages.map((message) => ({
      ...only(message, 'role', 'text', 'origin', 'callId', 'name', 'isError'),
      ...('parts' in message && {
        parts: message.parts.map((part) => only(part, 'type', 'text', 'id', 'name', 'arguments', 'opaque')),
      }),
    })),
  };
}

/** As much of a store as `sentRequest` reads, with the rows of `readEventRows`. */
function storeOf({ events, manifests }: Recording): Store {
  const rows = events.map(({ at, body, ...row }) => ({
    ...row,
    at: new Date(at),
    content: body ? JSON.stringify(body) : null,
  }));
  return {
    rulebook: RULEBOOK,
    scope: () => ({ query: async (_, [, after, limit]) => rows.slice(after).slice(0, limit ?? undefined) }),
    manifests: { namedIn: async () => (id) => manifests.get(id) },
  } as unknown as Store;
}

const EVENTS_OF_FEATURES = { a2a: /^agent\.a2a_/, telephony: /^agent\.(sms|voice)_/ };
/** A build without a feature cannot fold that feature's events. */
const isOfThisBuild = (type: string) =>
  Object.entries(EVENTS_OF_FEATURES).every(([name, pattern]) => hasFeature(name) || !pattern.test(type));

describe('recordings', () => {
  const saved = Object.entries(read('recordings')).map(
    ([name, { session, events, manifests, publicKeys, ...rest }]) => {
      const recording: Recording = {
        session,
        events,
        manifests: new Map(Object.entries(manifests)),
        rules: new Map(),
        publicKeys: new Map(Object.entries(publicKeys)),
        knownSeq: events.length,
      };
      return { name, recording, ...rest };
    },
  );
  const foldable = saved.filter(({ recording }) => recording.events.every(({ type }) => isOfThisBuild(type)));

  test('hold each of the 100 event types, and all are still known', () => {
    const types = JSON.parse(bytesOf('event-types.json').toString());
    const held = new Set(saved.flatMap(({ recording }) => recording.events.map(({ type }) => type)));
    expect(types).toHaveLength(100);
    expect([...held].sort()).toEqual(types);
    expect(Object.keys(RULEBOOK.events)).toEqual(expect.arrayContaining(types.filter(isOfThisBuild)));
  });

  test.each(foldable)('$name is intact, folds and replays', async ({ recording }) => {
    expect(chainFlaw(recording) ?? signatureFlaw(recording) ?? manifestFlaw(recording)).toBeUndefined();

    // An erased session folds as far as it has bodies.
    const lost = recording.events.findIndex(lacksBody);
    const events = recording.events.slice(0, lost < 0 ? undefined : lost).map(eventOf);
    const [first] = events;
    if (first?.type === 'agent.session.requested') {
      const session = newSession(RULEBOOK, recording.session, first.data, first.at);
      for (const event of events) fold(session, event, (id) => recording.manifests.get(id));
      expect(session.hash).toBe(events.at(-1).hash);
    }

    const { verdict, diff } = await fullReplay(recording);
    expect(diff.filter(({ cause }) => cause !== 'harness' && cause !== 'erasure')).toEqual([]);
    expect(verdict).not.toBe('diverged');
  });

  test.each(foldable.filter(({ last }) => last))(
    '$name gives each request as it was',
    async ({ recording, sent, last }) => {
      const rebuilt = new Map<string, object>();
      for (const seq of Object.keys(sent))
        rebuilt.set(seq, asIn010(await sentRequest(storeOf(recording), recording.session, Number(seq))));

      expect([...rebuilt.values()].at(-1)).toEqual(last);
      const digests = [...rebuilt].map(([seq, request]) => [seq, hash('sha256', canonical(request))]);
      expect(Object.fromEntries(digests)).toEqual(sent);
    },
  );
});

describe('the database of open sessions', () => {
  const sessions = Object.entries(read('open-sessions')).map(([name, session]) => ({ name, ...session }));
  let provider: Provider;
  let bridle: TestHarness;

  beforeAll(async () => {
    const installation = await newInstallation();
    const database = await openDatabase(installation);
    await restore(database, read('database')).finally(database.close);
    provider = await startProvider(() => ({ text: 'Thank you.' }));
    bridle = await TestHarness.start(orchard(provider), { installation });
    // Closing would demand an identical replay, which a release with other rules cannot give.
    for (const { id } of sessions) bridle.tampered.add(id);
  });
  afterAll(async () => {
    await bridle?.close();
    await provider?.close();
  });

  /** A mask that has slipped leaves only a part of its value. */
  const FRAGMENTS = Object.values(PRIVATE).flatMap((value) =>
    Array.from({ length: value.length - 3 }, (_, at) => value.slice(at, at + 4).toLowerCase()).filter(
      (fragment) => !fragment.includes(' '),
    ),
  );

  /** The first few, each with the text around it. */
  function leaksIn(bodies: object[]): string[] {
    const text = JSON.stringify(bodies).toLowerCase();
    const places = FRAGMENTS.map((fragment) => text.indexOf(fragment)).filter((at) => at >= 0);
    return places.slice(0, 5).map((at) => text.slice(Math.max(at - 60, 0), at + 60));
  }

  test('holds every private value, and its provider received none', () => {
    const stored = JSON.stringify(read('database'));
    expect(Object.values(PRIVATE).filter((value) => !stored.includes(value))).toEqual([]);
    expect(leaksIn(sessions.map(({ received }) => received))).toEqual([]);
  });

  async function expectSentAsReceived({ id, received }) {
    for (const [seq, body] of Object.entries(received)) {
      const { masked, system, tools, messages } = await bridle.auditor.sessions.modelRequest(id, Number(seq));
      const texts = messages.flatMap((each) => each.parts?.map((part) => part.text ?? part.arguments) ?? each.text);
      expect(masked).toBe(true);
      expect([system, ...texts], `Event ${seq}`).toEqual(entriesOf('anthropic', body).map(({ text }) => text));
      expect(tools.map(({ name, description, inputSchema }) => [name, description, inputSchema])).toMatchObject(
        (body.tools ?? []).map(({ name, description, input_schema }) => [name, description, input_schema]),
      );
    }
  }

  /** Waits until the session is idle, with a reply that is newer than the event `after`. */
  async function expectReply(id: string, after: number) {
    await until(async () => (await bridle.events(id)).some(({ seq, type }) => seq > after && type === 'agent.replied'));
    expect((await bridle.reaches(id, 'idle')).reply.text).toBe('Thank you.');
  }

  const lastSeq = async (id: string) => (await bridle.events(id)).at(-1).seq;

  test.each(sessions)('a session $name shows what was sent, and goes on masked', async (session) => {
    const { id, status } = session;
    const before = provider.requests.length;
    const stored = await bridle.auditor.sessions.get(id);
    expect(stored.status).toBe(status);
    await expectSentAsReceived(session);

    if (!session.name.startsWith('idle')) {
      const seq = await lastSeq(id);
      const [letter] = stored.openDeadLetters;
      await (letter ? bridle.reviewer.deadLetters.resolve(letter, { action: 'retry' }) : bridle.approve(id));
      await expectReply(id, seq);
      if (session.name.endsWith('queued')) expect(await bridle.data(id, 'agent.replied')).toHaveLength(2);
    }
    const seq = await lastSeq(id);
    await bridle.say(id, `Good day from ${PRIVATE.name}. Do the quince crates go to ${PRIVATE.email}?`);
    await expectReply(id, seq);

    const requests = provider.requests.slice(before);
    expect(requests.length).toBeGreaterThan(0);
    expect(requests.flatMap(({ rejection }) => rejection ?? [])).toEqual([]);
    expect(leaksIn(requests.map(({ body }) => body))).toEqual([]);
    const { verdict, diff } = await bridle.auditor.sessions.replay(id);
    expect(verdict, JSON.stringify(diff)).not.toBe('diverged');
  });
});
