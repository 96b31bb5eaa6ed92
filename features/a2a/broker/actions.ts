// What the broker's tools do.
import type { z } from 'zod';
import type { ToolContext } from '../../../core/types/tool.ts';
import { sha256 } from '../../../values/digest.ts';
import type { messageArguments } from '../asking/arguments.ts';
import { exchangeWith } from '../asking/exchange.ts';
import { eventsOfConversation, listConversations, messagesIn } from '../conversations.ts';
import { BROKER } from '../schema.ts';
import { speakerOf } from '../speaker.ts';
import { blinded, brokerLink, type Host, type Member, type Pair } from './link.ts';
import { brokerBook } from './store.ts';

const LISTED = 50;

export function brokerActions(self: Member, host: Host) {
  const { tenant } = self;

  function exchange(context: ToolContext, pair: Pair) {
    const { step } = speakerOf(context);
    return exchangeWith(context, {
      peer: BROKER,
      waitMs: self.wait,
      connect: async () => brokerLink(step, host, pair),
      screen: (said) => blinded(step, host, pair, step.session, said),
    });
  }

  /** A session that answers the broker knows of its own conversation only. */
  async function pairOf(context: ToolContext, id: string): Promise<Pair> {
    const { store, session } = speakerOf(context).step;
    const own = await store.journal.withSession(session, 0, ({ identity }) => identity.correlationId);
    const [first] = messagesIn(await eventsOfConversation(store.scope(tenant), id));
    const isOurs = first?.data.peer === BROKER && (context.audience !== 'a2a' || own === id);
    const ours = { tenant, contextId: first?.data.contextId ?? '' };
    const theirs = isOurs && (await brokerBook(store).opposite(ours));
    if (!theirs) throw new Error(`There is no brokered conversation ${id}.`);
    return { ours, theirs };
  }

  /** Each side has an id of its own. They are the same on every attempt, and only the installation can link them. */
  async function introductions(context: ToolContext): Promise<Pair[]> {
    const { store } = speakerOf(context).step;
    const idOf = (...parts: string[]) =>
      sha256(store.keyring.sign(['broker', context.idempotencyKey, ...parts].join('\n')));
    const pairs = host.members
      .filter((member) => member !== self)
      .map(({ tenant: other }) => ({
        ours: { tenant, contextId: idOf(other, 'ours') },
        theirs: { tenant: other, contextId: idOf(other, 'theirs') },
      }))
      .sort((one, other) => (one.ours.contextId < other.ours.contextId ? -1 : 1));
    for (const { ours, theirs } of pairs) await brokerBook(store).introduce(ours, theirs);
    return pairs;
  }

  async function commitments(context: ToolContext, pair: Pair) {
    const { step } = speakerOf(context);
    const [us, them] = await Promise.all([pair.ours, pair.theirs].map(brokerBook(step.store).hasCommitted));
    const other = host.members.find((member) => member.tenant === pair.theirs.tenant);
    return { committed: { us, them }, counterparty: us && them ? other?.identity : undefined };
  }

  return {
    async send(
      { conversationId: id, ...said }: z.output<z.ZodObject<typeof messageArguments>> & { conversationId?: string },
      context: ToolContext,
    ) {
      const pairs = id ? [await pairOf(context, id)] : await introductions(context);
      const message = id ? said : { ...said, intent: 'broadcast' as const };
      const ask = (pair: Pair) => exchange(context, pair).ask(message, { contextId: pair.ours.contextId });
      return { conversations: await Promise.all(pairs.map(ask)) };
    },

    async read(id: string | undefined, context: ToolContext) {
      const scope = speakerOf(context).step.store.scope(tenant);
      if (!id) return (await listConversations(scope, { peer: BROKER, limit: LISTED })).items;
      const pair = await pairOf(context, id);
      return { ...(await exchange(context, pair).catchUp(id)), ...(await commitments(context, pair)) };
    },

    async commit(id: string, context: ToolContext) {
      const pair = await pairOf(context, id);
      await brokerBook(speakerOf(context).step.store).commit(pair.ours, context.idempotencyKey);
      return commitments(context, pair);
    },
  };
}
