// What has been done anywhere in a family: its first session, every fork, and their children and successors.
import { successorKey } from '../../activities/open-session.ts';
import type { Call } from '../../core/session/call.ts';
import { contestedIn } from '../../core/session/ledger.ts';
import type { Session } from '../../core/session/state.ts';
import { leadsOn } from '../../core/types/codes.ts';
import { privateValuesIn } from '../../privacy/marks.ts';
import type { PrivateValue } from '../../privacy/schema.ts';
import type { Store } from '../../store/index.ts';
import { LATEST } from '../../store/journal.ts';
import { sessionWithRequestKey } from '../../store/listings.ts';
import type { JsonObject } from '../../values/json.ts';
import { toJson } from '../../values/json.ts';
import type { EffectElsewhere } from './events.ts';
import { originOf } from './inheritance.ts';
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
      at,
      watched,
      spec: toJson(call.spec) as JsonObject,
    };
  });
}

/** `members` start the search. Throws if one has been erased, as what it did is then unknown. */
export async function readFamily(store: Store, tenant: string, family: string, members: string[]) {
  const forks = await store.ledger.read(tenant, familyKey(family), new Date(0).toISOString());
  const ids = new Set([family, ...members, ...forks.map(({ id }) => id.slice(FORK_PREFIX.length))]);
  const effects: FamilyEffect[] = [];
  const contested: Record<string, string> = {};
  for (const id of ids) {
    const ref = { tenant, id };
    const isFollowed = await store.journal.withSession(ref, LATEST, (session) => {
      effects.push(...effectsOf(session));
      Object.assign(contested, contestedIn(session));
      for (const { child } of session.calls.values()) if (child?.started) ids.add(child.id);
      return leadsOn(session.closing);
    });
    const next = isFollowed && (await sessionWithRequestKey(store.scope(tenant), successorKey(ref)));
    if (next) ids.add(next);
  }
  return { effects: effects.sort((one, other) => one.at.localeCompare(other.at)), contested };
}
