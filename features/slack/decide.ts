// A decision from Slack takes the path of any integration's.
import { type ApiServices, earlierFact } from '../../api/context.ts';
import { delegatedCaller } from '../../api/delegation.ts';
import { decide } from '../../api/proposals.ts';
import { FROM_API } from '../../core/events/index.ts';
import { must } from '../../core/session/state.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { isBatchId } from '../../resources/batches.ts';
import { LATEST } from '../../store/journal.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { factsOf } from '../scripts/batches/decide.ts';
import type { Target } from './blocks.ts';
import { pendingIn, rowsOf, seenOf } from './card.ts';

/** What the record has as `via`. No key can have this id. */
const SLACK_ACTOR = 'bridle:slack';

export interface Verdict extends Target {
  person: string;
  decision: 'approve' | 'reject';
  reason?: string;
  /** The same if Slack delivers the interaction again. */
  interaction: string;
}

export async function decideFromSlack(services: ApiServices, ref: SessionRef, verdict: Verdict): Promise<void> {
  const { journal } = services.store;
  const { id, seen, person, decision, reason } = verdict;
  const request = { key: digestOf([SLACK_ACTOR, person, verdict.interaction]), digest: digestOf(verdict) };
  const { digest, isAsShown, ...proposal } = await journal.withSession(ref, LATEST, (session) => {
    const rows = rowsOf(session, id);
    const { review, ledBy, tool, digest } = must(rows[0], id);
    return { review, ledBy, tool, digest, isAsShown: seenOf(rows) === seen };
  });
  const integration = { actor: { tenant: ref.tenant, id: SLACK_ACTOR }, request };
  const caller = await delegatedCaller(services, integration, person, proposal);
  if (!isBatchId(id))
    return void (await decide(services, caller, id, { decision, reason, digest: isAsShown ? digest : '' }));

  await journal.withSession(ref, LATEST, async (session, append) => {
    if (earlierFact(session, caller)) return;
    const rows = rowsOf(session, id);
    const pending = pendingIn(rows);
    if (pending.length === 0) throw new BridleError('already_decided', 'None of its rows is pending any more');
    if (seenOf(rows) !== seen) throw new BridleError('stale_digest', 'Its pending rows have changed');
    const unapproved = pending.filter(({ approvals }) => approvals.every(({ actor }) => actor !== person));
    // With no row left to approve, the rules say that another reviewer is needed.
    const approve = unapproved.length > 0 ? unapproved : pending;
    const named = decision === 'approve' ? { approve, strike: [] } : { approve: [], strike: pending };
    await append(FROM_API, factsOf(session, caller, id, { ...named, reason }));
  });
}
