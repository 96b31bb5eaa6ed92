// Each row gets the fact that a single decision would commit, so the same rules admit it and it is signed by itself.
import type { z } from 'zod';
import type { Caller } from '../../../api/context.ts';
import type { Draft } from '../../../core/events/index.ts';
import { admit, approvalType } from '../../../core/rules/admit.ts';
import type { Session } from '../../../core/session/state.ts';
import { BridleError } from '../../../values/errors.ts';
import type { batchDecision } from './schema.ts';
import { proposalsIn } from './view.ts';

/** Throws unless every row can be decided as asked. The error has the code of the first that cannot, and lists them all. */
export function factsOf(
  session: Session,
  { actor: { id: actor, role, expertise }, request, via }: Caller,
  batchId: string,
  { approve, strike, reason }: z.output<typeof batchDecision>,
): Draft[] {
  const rows = new Map(proposalsIn(session, batchId).map((proposal, index) => [proposal.id, { proposal, index }]));
  const now = new Date().toISOString();
  const refusals: { id: string; number?: number; code: BridleError['code']; detail: string }[] = [];

  const facts = [...strike, ...approve].flatMap(({ id, digest }, place): Draft[] => {
    const { proposal, index = 0 } = rows.get(id) ?? {};
    try {
      if (!proposal) throw new BridleError('not_found', 'It is not a row of this batch');
      const data = { proposalId: id, tool: proposal.tool, actor, role, expertise, via, digest, reason, request };
      const fact: Draft =
        place < strike.length
          ? { type: 'openclaw.action_rejected', data: { ...data, code: 'reviewer' } }
          : { type: approvalType(proposal), data };
      admit(session, fact, now);
      return [fact];
    } catch (error) {
      if (!(error instanceof BridleError)) throw error;
      refusals.push({ id, number: proposal && index + 1, code: error.code, detail: error.message });
      return [];
    }
  });

  const [first] = refusals;
  if (!first) return facts;
  const others = refusals.length > 1 ? ` (and ${refusals.length - 1} more)` : '';
  const which = first.number ? `Row ${first.number}` : first.id;
  throw new BridleError(first.code, `Nothing was decided. ${which}${others}: ${first.detail}`, { rows: refusals });
}
