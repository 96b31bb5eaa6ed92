// The way from one tenant's agent to another's. Nothing crosses it but what is built here, field by field.

import type { Services } from '../../../activities/step.ts';
import { errorFields } from '../../../core/logger.ts';
import { must } from '../../../core/session/state.ts';
import { DEFAULT_TENANT, type SessionRef } from '../../../core/types/identity.ts';
import type { TenantPolicies } from '../../../models/tenant-policy.ts';
import { isOrdinaryWord } from '../../../privacy/names/index.ts';
import type { Adjustments } from '../../../tools/toolkit.ts';
import { BridleError } from '../../../values/errors.ts';
import { inboxOf } from '../answering/inbox.ts';
import type { Link, Progress } from '../asking/link.ts';
import { findMessage } from '../conversations.ts';
import { BROKER, BROKER_ROLE, type Content, ExchangeFailure, messageKeyOf } from '../schema.ts';
import { masked } from '../screen.ts';
import { sessionIdOfTask } from '../tasks.ts';
import { blinder } from './blinding.ts';
import { brokerBook, type Side } from './store.ts';

export interface Member {
  tenant: string;
  identity: { name: string; contact?: string };
  aliases: string[];
  wait: number;
  send: Adjustments;
  commit: Adjustments;
}

export interface Host {
  members: Member[];
  /** The one that answers. */
  agent: string;
  idleTimeoutMs: number;
  policies: TenantPolicies;
}

export interface Pair {
  ours: Side;
  theirs: Side;
}

/** Every failure on the other side looks the same. */
const NO_ANSWER = { code: 'failed', detail: 'The other side gave no answer.' } as const;

async function isRevealed({ store }: Services, { ours, theirs }: Pair): Promise<boolean> {
  return (await Promise.all([ours, theirs].map(brokerBook(store).hasCommitted))).every(Boolean);
}

function namesOf({ tenant, identity, aliases }: Member): string[] {
  const words = identity.name.split(/[^\p{L}\p{M}\p{N}]+/u);
  const unusual = words.filter((word) => word.length > 3 && !isOrdinaryWord(word.toLowerCase()));
  return [...(tenant === DEFAULT_TENANT ? [] : [tenant]), ...Object.values(identity), ...unusual, ...aliases];
}

/** What a session said, as the other side may have it. */
export async function blinded(services: Services, host: Host, pair: Pair, speaker: SessionRef, said: Content) {
  const member = host.members.find(({ tenant }) => tenant === speaker.tenant);
  if (!member) throw new ExchangeFailure(NO_ANSWER.code, NO_ANSWER.detail);
  const { known, people } = await services.store.journal.withSession(speaker, 0, ({ masks, identity, directors }) => ({
    known: masks.dictionary.matcher,
    people: [...directors, identity.subject?.id ?? ''].filter((id) => !/^(operator|admin|.{0,2})$|bridle:/.test(id)),
  }));
  // Were only the speaker's hidden, a reply that repeats a list of members would show which of them it is from.
  const names = [...host.members.flatMap(namesOf), ...people];
  const first = (await isRevealed(services, pair)) ? undefined : blinder(names);
  return masked(said, host.policies(member.tenant).detectors, known, first);
}

export function brokerLink(services: Services, host: Host, pair: Pair): Link {
  const { tenant, contextId } = pair.theirs;
  const visitor = {
    tenant,
    agent: host.agent,
    audience: 'a2a',
    workRole: BROKER_ROLE,
    actor: BROKER,
    peer: BROKER,
  } as const;
  const inbox = inboxOf({ ...services, ...host }, visitor);

  /** Our side knows a task by its own message's id, as the real one names the other side's session. */
  async function taskOf(messageId: string) {
    const received = await findMessage(
      services.store.scope(tenant),
      'agent.a2a_received',
      messageKeyOf(BROKER, messageId),
    );
    return inbox.get(received?.data.turnId ?? '');
  }

  async function progressOf(messageId: string): Promise<Progress> {
    const about = { contextId: pair.ours.contextId, taskId: messageId };
    const task = await taskOf(messageId);
    if (!task || task.failure) return { ...about, state: 'ended', ...NO_ANSWER };
    if (!task.reply) return { ...about, state: task.state === 'awaiting_approval' ? task.state : 'working' };
    const speaker = { tenant, id: must(sessionIdOfTask(task.id), 'session of a task') };
    const said = await blinded(services, host, pair, speaker, task.reply);
    return { ...about, state: 'answered', reply: { ...said, messageId: task.reply.messageId, signing: 'brokered' } };
  }

  /** An error's own words could name the other tenant, its agent or its session. */
  const silently = <T>(work: Promise<T>) =>
    work.catch((error) => {
      if (!(error instanceof BridleError || error instanceof ExchangeFailure)) {
        services.logger.error(errorFields(error), 'The broker could not reach a member');
      }
      throw new ExchangeFailure(NO_ANSWER.code, NO_ANSWER.detail);
    });

  return {
    async send({ messageId, intent, text, payload, citations }) {
      if (!host.members.some((member) => member.tenant === tenant))
        throw new ExchangeFailure(NO_ANSWER.code, NO_ANSWER.detail);
      await silently(inbox.receive(contextId, { messageId, intent, text, payload, citations, signing: 'brokered' }));
      return { contextId: pair.ours.contextId, taskId: messageId, state: 'working' };
    },
    look: ({ messageId }) => silently(progressOf(messageId)),
    cancel: ({ messageId }) => silently(taskOf(messageId).then((task) => task && inbox.cancel(task.id))),
  };
}
