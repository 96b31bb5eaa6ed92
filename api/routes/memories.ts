import { z } from 'zod';
import * as requests from '../../core/requests.ts';
import * as resources from '../../core/resources.ts';
import { recall, remember, spaceScope } from '../../memory/memories.ts';
import { type ApiServices, type App, keyedHeaders, STAFF } from '../context.ts';

export function memoryRoutes(app: App, { store }: ApiServices): void {
  app.post(
    '/v1/memories',
    {
      config: { access: ['operator'] },
      schema: {
        summary: "Write memories. Sessions are primed from the space 'default'. Repeating a write changes nothing",
        headers: keyedHeaders,
        body: requests.newMemories,
        response: { 201: z.object({ ids: z.array(z.string()) }) },
      },
    },
    async ({ actor, body: { space, items } }, reply) => {
      const memories = items.map(({ kind = 'fact', task, ...rest }) => ({
        ...rest,
        kind,
        tasks: task ? [task] : undefined,
      }));
      return reply.code(201).send({ ids: await remember(store.scope(actor.tenant), spaceScope(space), memories) });
    },
  );

  app.post(
    '/v1/memories/recall',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Recall the memories of a space that bear on a query, best first',
        headers: keyedHeaders,
        body: requests.recall,
        response: { 200: resources.pageOf(resources.recalledMemory) },
      },
    },
    async ({ actor, body: { space, query, limit = 10 } }) => ({
      items: await recall(store.scope(actor.tenant), [spaceScope(space)], query, limit),
      next: null,
    }),
  );
}
