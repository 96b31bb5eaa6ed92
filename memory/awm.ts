// An external AWM server ranks in place of the engine. The memories, and who may see them, stay in our database.
import { z } from 'zod';
import type { TenantScope } from '../store/database.ts';
import { digestOf } from '../values/digest.ts';
import type { Feedback, Recalled, RecallRequest } from './engine.ts';
import { type Mirror, outboundOf, type Pending } from './mirror.ts';
import type { AwmSettings } from './options.ts';
import type { Outbound, Outlet } from './outlet.ts';
import { isRefusal, postJson, RemoteError } from './remote.ts';
import { readWhere, scopeDigest } from './rows.ts';
import { mayRecall } from './search.ts';
import { searchTextOf } from './terms.ts';

/** Some of what the server finds may be out of the reader's reach. */
const OVERFETCH = 3;

const writeAnswer = z.object({ engram: z.object({ id: z.string() }).nullish() });
const activateAnswer = z.object({
  results: z.array(z.object({ engram: z.object({ id: z.string() }), score: z.number(), why: z.string().default('') })),
});

export function openAwm(settings: AwmSettings, installationId: string, outlet: Outlet) {
  const service = { provider: 'awm', model: 'awm', privacy: settings.privacy } as const;
  const release = async (tenant: string, text: Outbound) => (await outlet.release(tenant, service, [text]))[0];
  const post = (path: string, body: object) => postJson(settings, `/memory/${path}`, body, settings.timeout);
  const agentIdOf = (tenant: string, scope: string) =>
    `bridle-${digestOf([installationId, tenant, scope]).slice(0, 40)}`;
  const unlessGone = (error: unknown) => {
    if (!isRefusal(error) && !(error instanceof RemoteError && error.code === 404)) throw error;
  };

  async function write(tenant: string, agentId: string, { id, memory }: Pending): Promise<string | undefined> {
    if (!memory) return undefined;
    const body = {
      agentId,
      // The server merges memories that have the same concept.
      concept: digestOf([id, memory.writtenAt, searchTextOf(memory)]).slice(0, 24),
      content: await release(tenant, outboundOf(memory)),
      tags: [memory.kind],
      eventType: memory.kind === 'friction' ? 'friction' : 'observation',
      // The server may discard any other class, and salience has been judged already.
      memory_class: 'canonical',
    };
    const answer = await post('write', body).catch((error) => (isRefusal(error) ? {} : Promise.reject(error)));
    return writeAnswer.parse(answer).engram?.id;
  }

  async function send(tenant: string, pending: Pending) {
    const agentId = agentIdOf(tenant, pending.scope);
    const engram = await write(tenant, agentId, pending);
    if (pending.engram && pending.engram !== engram) {
      const reason = 'Changed in Bridle';
      if (engram)
        await post('supersede', { oldEngramId: pending.engram, newEngramId: engram, reason }).catch(unlessGone);
      else await post('retract', { agentId, targetEngramId: pending.engram, reason }).catch(unlessGone);
    }
    return { engram };
  }

  const mirror: Mirror = {
    name: `awm:${digestOf(settings.url).slice(0, 12)}`,
    // The server has no idempotency keys, so each answer is recorded before the next request.
    batchSize: 1,
    send: (tenant, batch) => Promise.all(batch.map((pending) => send(tenant, pending))),
  };

  return {
    mirror,

    /** Asks the server, and gives the function that reads what it found from the database. */
    async activate(store: TenantScope, request: RecallRequest): Promise<() => Promise<Recalled[]>> {
      const scopes = [...new Set(request.scopes.map(scopeDigest))];
      const context = await release(store.tenant, {
        text: request.query,
        sessionId: request.sessionId,
        private: request.private,
      });
      const answers = await Promise.all(
        scopes.map(async (scope) => {
          const body = { context, limit: request.limit * OVERFETCH, granularity: 'compact' };
          return activateAnswer.parse(await post('activate', { agentId: agentIdOf(store.tenant, scope), ...body }));
        }),
      );
      const found = new Map(answers.flatMap(({ results }) => results.map((result) => [result.engram.id, result])));
      return async () => {
        const stored = await readWhere(
          store,
          "engram = any($2::text[]) and scope = any($3::text[]) and status = 'active'",
          [[...found.keys()], scopes],
        );
        return stored
          .filter(({ memory }) => mayRecall(memory, request))
          .map(({ memory, engram }) => {
            const { score = 0, why = '' } = found.get(engram ?? '') ?? {};
            return { ...memory, score, why: `AWM: ${why}` };
          })
          .sort((one, other) => other.score - one.score)
          .slice(0, request.limit);
      };
    },

    async feedback(store: TenantScope, { used, helpful }: Feedback): Promise<void> {
      for (const { engram } of await readWhere(store, 'id = any($2::text[]) and engram is not null', [used])) {
        await post('feedback', { engramId: engram, useful: helpful, context: '' }).catch(unlessGone);
      }
    },
  };
}
