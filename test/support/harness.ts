/**
 * A harness on the suite's Temporal server, with a database of its own.
 *
 *   const provider = await useProvider();
 *   const bridle = await useHarness({ models: { fetch: provider.model('anthropic') } });
 *   test('…', async () => { const session = await bridle.run(provider.script('Hello.').input); });
 *
 * Closing it audits every session, and fails if an error was logged.
 */
import { Connection, Client as TemporalClient } from '@temporalio/client';
import { afterAll, expect, onTestFinished } from 'vitest';
import { type Client, createClient, type EventType, type NewSession, type SessionView } from '../../client/index.ts';
import type { EventData } from '../../core/events/index.ts';
import type { Actor } from '../../core/types/identity.ts';
import { type Config, createHarness, type Harness } from '../../index.ts';
import { newApiKey } from '../../store/actors.ts';
import { auditAll, eventsOf } from './audit.ts';
import { type Installation, newInstallation, type StoreWork, withStore } from './installation.ts';
import { until } from './waiting.ts';

interface Options {
  /** Further actors, for `as`. A tenant's sessions are audited if it has an admin here. */
  actors?: Actor[];
  installation?: Installation;
  /** Further variables. */
  env?: NodeJS.ProcessEnv;
}

export class TestHarness {
  readonly logs: { level: 'warn' | 'error'; message: string; fields: object }[] = [];
  readonly infos: { message: string; fields: object }[] = [];
  /** Sessions whose record a test has damaged on purpose. They are not audited. */
  readonly tampered = new Set<string>();
  readonly installation: Installation;
  readonly temporal: TemporalClient;
  #config: Config;
  #running!: Harness;
  #actors: (Actor & { key: string })[];

  constructor(config: Config, installation: Installation, actors: Actor[]) {
    this.#config = config;
    this.#actors = actors.map((actor) => ({ ...actor, key: newApiKey() }));
    this.installation = installation;
    const address = installation.env.TEMPORAL_ADDRESS;
    const connection = Connection.lazy({ address, channelArgs: { 'grpc.enable_http_proxy': 0 } });
    this.temporal = new TemporalClient({ connection });
  }

  static async start(config: Config, { actors = [], installation, env }: Options = {}): Promise<TestHarness> {
    const harness = new TestHarness(config, installation ?? (await newInstallation()), actors);
    Object.assign(harness.installation.env, env);
    if (actors.length > 0) {
      await withStore(harness.installation, async (store) => {
        for (const { key, ...actor } of harness.#actors) await store.actors.grant(actor, key);
      });
    }
    await harness.#start();
    return harness;
  }

  async #start(): Promise<void> {
    const keep = (level: 'warn' | 'error') => (fields: object, message: string) =>
      void this.logs.push({ level, message, fields });
    const { home, env } = this.installation;
    const info = (fields: object, message: string) => void this.infos.push({ message, fields });
    const logger = { info, warn: keep('warn'), error: keep('error') };
    // Only a tenant that the config names has any access.
    const ofActors = Object.fromEntries(this.#actors.map(({ tenant }) => [tenant, {}]));
    const config = { ...this.#config, tenants: { ...ofActors, ...this.#config.tenants } };
    this.#running = await createHarness(config, { home, env, port: 0, logger });
  }

  /** Shuts down in order and starts a new worker, with nothing cached, on a new port. */
  async restart({
    config,
    whileDown,
    whileStopped,
  }: {
    config?: Config;
    whileDown?: StoreWork;
    whileStopped?(): Promise<void>;
  } = {}): Promise<void> {
    await this.#running.close();
    if (whileDown) await withStore(this.installation, whileDown);
    this.#config = config ?? this.#config;
    try {
      await whileStopped?.();
    } finally {
      await this.#start();
    }
  }

  async close(): Promise<void> {
    try {
      const admins = this.#actors.filter(({ role }) => role === 'admin').map(({ id }) => this.as(id));
      for (const auditor of [this.auditor, ...admins]) await auditAll(auditor, this.tampered);
    } finally {
      await this.#running.close();
      await this.temporal.connection.close();
      await this.installation.remove();
    }
    expect(this.logs.filter(({ level }) => level === 'error')).toEqual([]);
  }

  get url() {
    return this.#running.url;
  }
  get ingressUrl() {
    return this.#running.ingressUrl;
  }
  get tenants() {
    return this.#running.tenants;
  }
  get keys() {
    return this.#running.keys;
  }
  get operator() {
    return this.#running.clients.operator;
  }
  get reviewer() {
    return this.#running.clients.reviewer;
  }
  get auditor() {
    return this.#running.clients.auditor;
  }
  get admin() {
    return this.#running.clients.admin;
  }
  as(actorId: string): Client {
    return createClient({ url: this.url, apiKey: this.#actors.find(({ id }) => id === actorId)?.key ?? '' });
  }

  /** Waits until the first turn is over or needs a person. */
  run(input: string, session?: NewSession): Promise<SessionView> {
    return this.#running.run(input, session);
  }

  /** Does not wait. */
  async begin(input: string, session?: NewSession): Promise<string> {
    return (await this.operator.sessions.create({ ...session, input })).id;
  }

  say(id: string, input: string) {
    return this.operator.sessions.send(id, { input, wait: true });
  }

  reaches(id: string, status: SessionView['status']): Promise<SessionView> {
    return until(async () => {
      const session = await this.auditor.sessions.get(id);
      expect(session.status).toBe(status);
      return session;
    });
  }

  events(id: string) {
    return eventsOf(this.auditor, id);
  }

  async types(id: string): Promise<EventType[]> {
    return (await this.events(id)).map(({ type }) => type);
  }

  /** The data of each event of one type. */
  async data<Type extends EventType>(id: string, type: Type): Promise<EventData<Type>[]> {
    return (await this.events(id)).flatMap((event) => (event.type === type ? [event.data as EventData<Type>] : []));
  }

  /** Waits for the session's first pending proposal. */
  proposal(sessionId: string) {
    return until(async () => (await this.reviewer.proposals.list({ sessionId, status: 'pending' })).items[0]);
  }

  async approve(sessionId: string) {
    const { id, digest } = await this.proposal(sessionId);
    return this.reviewer.proposals.decide(id, { decision: 'approve', digest });
  }

  /** Waits for the session's first open dead letter. */
  deadLetter(sessionId: string) {
    return until(async () => (await this.reviewer.deadLetters.list({ sessionId, status: 'open' })).items[0]);
  }
}

/** A harness for the whole file. Call it at the top level. */
export async function useHarness(config: Config, options?: Options): Promise<TestHarness> {
  const harness = await TestHarness.start(config, options);
  afterAll(() => harness.close());
  return harness;
}

/** A harness for the current test. */
export async function ownHarness(config: Config, options?: Options): Promise<TestHarness> {
  const harness = await TestHarness.start(config, options);
  onTestFinished(() => harness.close());
  return harness;
}
