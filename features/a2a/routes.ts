import { type ApiServices, type App, idParams, STAFF } from '../../api/context.ts';
import { pageOf } from '../../core/types/resources.ts';
import { BridleError } from '../../values/errors.ts';
import { listConversations, readConversation } from './conversations.ts';
import { conversation, conversationQuery, conversationSummary } from './schema.ts';

export function conversationRoutes(app: App, { store }: ApiServices): void {
  const config = { access: STAFF };

  app.get(
    '/v1/conversations',
    {
      config,
      schema: {
        summary: 'List conversations with other agents, the latest change first',
        querystring: conversationQuery,
        response: { 200: pageOf(conversationSummary) },
      },
    },
    ({ actor, query }) => listConversations(store.scope(actor.tenant), query),
  );

  app.get(
    '/v1/conversations/:id',
    {
      config,
      schema: {
        summary: "Read a conversation's document: its messages and failures, from every session that took part",
        params: idParams,
        response: { 200: conversation },
      },
    },
    async ({ actor, params: { id } }) => {
      const found = await readConversation(store.scope(actor.tenant), id);
      if (!found) throw new BridleError('not_found', `There is no conversation ${id}`);
      return found;
    },
  );
}
