// A tenant's past proposals, and what was decided of them.
import type { Services } from '../../activities/step.ts';
import { POLICY_ACTOR } from '../../core/events/index.ts';
import { callOf, profileOf, proposalOf } from '../../core/session/state.ts';
import type { Proposal } from '../../core/types/resources.ts';
import type { TenantScope } from '../../store/database.ts';
import { LIMITS } from '../../values/limits.ts';
import type { ReviewedTool } from './schema.ts';

export type Past = Pick<Proposal, 'id' | 'sessionId' | 'createdAt' | 'args' | 'held' | 'edited' | 'decision'>;

/** Oldest first. Erasing a session takes its proposals out of these. */
export async function latestProposals(scope: TenantScope, tool: string, limit: number): Promise<Past[]> {
  const rows = await scope.query<Omit<Past, 'edited'> & { edited: Past['edited'] | null }>(
    `select past.* from (
       select position, item from bridle.review_items where tenant = $1 and kind = 'proposal' and tool = $2
       order by position desc limit $3
     ) latest, json_to_record(item) as past (
       id text, "sessionId" text, "createdAt" text, args json, held json, edited json, decision json
     ) order by position`,
    [tool, limit],
  );
  return rows.map((row) => ({ ...row, edited: row.edited ?? undefined }));
}

export type Outcome = 'by_rule' | 'approved' | 'edited' | 'rejected' | 'undecided';

/** A rejection by a hard bound or by the customer is no reviewer's decision. */
export function outcomeOf({ decision, edited }: Past): Outcome {
  if (decision?.code === 'reviewer') return 'rejected';
  if (edited) return 'edited';
  if (decision?.verdict !== 'approve') return 'undecided';
  return decision.actor === POLICY_ACTOR ? 'by_rule' : 'approved';
}

export const wasReviewed = (outcome: Outcome) => outcome !== 'by_rule' && outcome !== 'undecided';

/** As the agent that made this proposal has the tool today. */
async function ruleOf({ store, agents }: Services, tenant: string, tool: string, { id, sessionId }: Past) {
  const profile = await store.journal.withSession({ tenant, id: sessionId }, 0, (session) =>
    profileOf(session, callOf(session, proposalOf(session, id).callId)),
  );
  const { manifest } = await agents(profile).catalog();
  return manifest.tools.find(({ name }) => name === tool)?.autoApprove;
}

export async function reviewedTools(services: Services, tenant: string): Promise<ReviewedTool[]> {
  const scope = services.store.scope(tenant);
  const names = await scope.query<{ tool: string }>(
    "select distinct tool from bridle.review_items where tenant = $1 and kind = 'proposal' order by tool",
  );
  const tools: ReviewedTool[] = [];
  for (const { tool } of names) {
    const past = await latestProposals(scope, tool, LIMITS.whatIfProposals);
    const [latest, outcomes] = [past.at(-1), past.map(outcomeOf)];
    const count = (wanted: Outcome) => outcomes.filter((outcome) => outcome === wanted).length;
    // The config may no longer have its agent.
    const rule = latest && (await ruleOf(services, tenant, tool, latest).catch(() => undefined));
    tools.push({
      ...{ tool, rule, proposals: past.length, reviewed: outcomes.filter(wasReviewed).length },
      ...{ byRule: count('by_rule'), rejected: count('rejected'), edited: count('edited') },
    });
  }
  return tools.sort((one, other) => other.reviewed - one.reviewed);
}
