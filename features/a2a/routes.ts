import { idParams, STAFF } from '../../api/context.ts';
import { route } from '../../api/route.ts';
import { pageOf } from '../../core/types/resources.ts';
import { BridleError } from '../../values/errors.ts';
import { conversation, conversationQuery, conversationSummary } from './schema.ts';

export const routes = [
  route(
    'conversations.list',
    'GET /v1/conversations',
    {
      access: STAFF,
      summary: 'List conversations with other agents, the latest change first',
      querystring: conversationQuery,
      response: { 200: pageOf(conversationSummary) },
    },
    async ({ actor, query }, { store }) => {
      const { listConversations } = await import('./conversations.ts');
      return listConversations(store.scope(actor.tenant), query);
    },
  ),

  route(
    'conversations.get',
    'GET /v1/conversations/:id',
    {
      access: STAFF,
      summary: "Read a conversation's document: its messages and failures, from every session that took part",
      params: idParams,
      response: { 200: conversation },
    },
    async ({ actor, params: { id } }, { store }) => {
      const { readConversation } = await import('./conversations.ts');
      const found = await readConversation(store.scope(actor.tenant), id);
      if (!found) throw new BridleError('not_found', `There is no conversation ${id}`);
      return found;
    },
  ),
];
