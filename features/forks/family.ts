// What has been done anywhere in a family: its first session, every fork, and their children and successors.
import { successorKey } from '../../activities/open-session.ts';
import { ofType } from '../../core/events/index.ts';
import type { Call } from '../../core/session/call.ts';
import { contestedIn } from '../../core/session/ledger.ts';
import type { Session } from '../../core/session/state.ts';
import { leadsOn } from '../../core/types/codes.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { privateValuesIn } from '../../privacy/marks.ts';
import type { PrivateValue } from '../../privacy/schema.ts';
import { readEvents } from '../../store/event-log.ts';
import type { Store } from '../../store/index.ts';
import { ifErased, LATEST } from '../../store/journal.ts';
import { sessionWithRequestKey } from '../../store/listings.ts';
import { BridleError } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import { toJson } from '../../values/json.ts';
import type { EffectElsewhere } from './events.ts';
import { argumentsShown, originOf } from './inheritance.ts';
import { FORK_PREFIX, familyKey } from './rules.ts';

export interface FamilyEffect extends EffectElsewhere {
  at: string;
  spec: JsonObject;
  /** The private values in its arguments and its result. */
  watched: PrivateValue[];
}

/** Whether an effect has run, may have, or is cleared to. One that waits for a decision is none of these. */
function outcomeOf(session: Session, call: Call): 'done' | 'in_doubt' | undefined {
  const { spec, status, startedAt, neverRan, result, unexplained, deadLetterId = '' } = call;
  if (!spec || spec.tier === 'read' || neverRan) return undefined;
  if (status !== 'settled') return status === 'assessing' || status === 'proposed' ? undefined : 'in_doubt';
  if (!startedAt) return undefined;
  if (result?.isError === false) return 'done';
  return unexplained || spec.inClient || session.deadLetters.get(deadLetterId)?.reason === 'outcome_unknown'
    ? 'in_doubt'
    : undefined;
}

function effectsOf(session: Session): FamilyEffect[] {
  return [...session.calls.values()].flatMap((call) => {
    const outcome = outcomeOf(session, call);
    if (!outcome) return [];
    const { tool, args, raw, label, startedAt: at = session.updatedAt } = call;
    const result = outcome === 'done' ? session.evidence.get(label)?.text : undefined;
    const watched = privateValuesIn(session.masks.dictionary, `${JSON.stringify(args)}\n${result ?? ''}`);
    return {
      origin: originOf(session, call),
      tool,
      args,
      raw,
      result,
      shown: argumentsShown(session, call),
      at,
      watched,
      spec: toJson(call.spec) as JsonObject,
    };
  });
}

/** Erasure leaves the kinds of events, but not which effect a session had, so it throws for one that had any. */
async function readErased(store: Store, { tenant, id }: SessionRef) {
  const events = (await readEvents(store.scope(tenant), id, 0)).map(({ event }) => event);
  if (ofType(events, 'agent.effect_started').length > 0)
    throw new BridleError('erased', `A fork could repeat an effect of session ${id}, whose text has been erased`);
  return {
    children: ofType(events, 'agent.child_started').map(({ data }) => data.childId),
    isFollowed: ofType(events, 'agent.session.closed').some(({ data }) => leadsOn(data.reason)),
  };
}

/** `members` start the search. */
export async function readFamily(store: Store, tenant: string, family: string, members: string[]) {
  const ids = new Set([family, ...members]);
  const effects: FamilyEffect[] = [];
  const contested: Record<string, string> = {};
  for (const id of ids) {
    const ref = { tenant, id };
    // The session that follows an idle timeout heads forks of its own.
    for (const fork of await store.ledger.read(tenant, familyKey(id), new Date(0).toISOString()))
      ids.add(fork.id.slice(FORK_PREFIX.length));
    const { children, isFollowed } = await store.journal
      .withSession(ref, LATEST, (session) => {
        effects.push(...effectsOf(session));
        Object.assign(contested, contestedIn(session));
        const children = [...session.calls.values()].flatMap(({ child }) => (child?.started ? child.id : []));
        return { children, isFollowed: leadsOn(session.closing) };
      })
      .catch(ifErased(() => readErased(store, ref)));
    for (const child of children) ids.add(child);
    const next = isFollowed && (await sessionWithRequestKey(store.scope(tenant), successorKey(ref)));
    if (next) ids.add(next);
  }
  return { effects: effects.sort((one, other) => one.at.localeCompare(other.at)), contested };
}
