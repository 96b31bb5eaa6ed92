// Eval runs. A run holds names and counts. Its trials quote what was said, so each is kept where it can be erased.

import { encodeTime } from 'ulid';
import type { Page } from '../../core/types/resources.ts';
import { type TenantScope, toPage } from '../../store/database.ts';
import { BridleError } from '../../values/errors.ts';
import type { EvalQuery, EvalRun, EvalSummary, Trial } from './schema/runs.ts';

/** How often a run in progress is stored again. One that has been silent for long has lost its process. */
export const EVAL_HEARTBEAT_MS = 1000;
const SILENCE_MS = 120_000;

export type EvalRequestKey = { key: string; digest: string };

export async function saveEval(scope: TenantScope, run: EvalRun, request?: EvalRequestKey): Promise<void> {
  const { trials: _, tallies, ...summary } = run;
  await scope.query(
    `insert into bridle.operational_memory as stored (tenant, kind, id, content) values ($1, 'eval', $2, $3)
     on conflict (tenant, kind, id) do update set content = excluded.content
     where stored.content::json->'summary'->>'verdict' = 'running'`,
    [run.id, JSON.stringify({ summary, request, tallies })],
  );
}

/** The session that a scenario was made from is in the id, for its erasure. Once that is erased, nothing is kept. */
export async function saveTrial(
  scope: TenantScope,
  runId: string,
  index: number,
  trial: Trial,
  { subjectId, sessionId = '' }: { subjectId?: string; sessionId?: string },
): Promise<void> {
  await scope.query(
    `with source as (select summary from bridle.sessions where tenant = $1 and id = $5 for share)
     insert into bridle.operational_memory (tenant, kind, id, subject_id, content)
     select $1, 'eval_trial', $2, $3, $4 where not exists (select from source where summary->'erased' is not null)`,
    [`${runId}/${String(index).padStart(5, '0')}/${sessionId}`, subjectId, JSON.stringify(trial), sessionId],
  );
}

const isSilent = (since: string) => Date.now() - Date.parse(since) > SILENCE_MS;

function asItStands(summary: EvalSummary): EvalSummary {
  const isLost = summary.verdict === 'running' && isSilent(summary.updatedAt);
  return isLost ? { ...summary, verdict: 'error', reason: 'It was interrupted' } : summary;
}

export async function readEval(scope: TenantScope, id: string): Promise<EvalRun> {
  const [run, ...trials] = await scope.query<{ content: string }>(
    `select content from bridle.operational_memory where tenant = $1
       and (kind = 'eval' and id = $2 or kind = 'eval_trial' and id > $2 || '/' and id < $2 || '0') order by kind, id`,
    [id],
  );
  const { summary, tallies } = JSON.parse(run?.content ?? '{}');
  if (!summary) throw new BridleError('not_found', `There is no eval run ${id}`);
  return { ...asItStands(summary), tallies, trials: trials.map(({ content }) => JSON.parse(content)) };
}

/** Whether the run with this label that was asked for at `since` has lost its process, before or after it began. */
export async function isEvalLost(scope: TenantScope, label: string, since: string): Promise<boolean> {
  const [row] = await scope.query<{ heardAt: string | null }>(
    `select max(summary->>'updatedAt') as "heardAt"
     from bridle.operational_memory, lateral (select content::json->'summary' as summary) parsed
     where tenant = $1 and kind = 'eval' and id >= $2 and summary->>'label' = $3`,
    [`eval_${encodeTime(Date.parse(since))}`, label],
  );
  return isSilent(row?.heardAt ?? since);
}

export async function evalRequestedBy(scope: TenantScope, { key }: EvalRequestKey) {
  const [row] = await scope.query<{ id: string; digest: string }>(
    `select id, content::json->'request'->>'digest' as digest from bridle.operational_memory
     where tenant = $1 and kind = 'eval' and strpos(content, $2) > 0 order by id limit 1`,
    [`"key":"${key}"`],
  );
  return row;
}

/** Newest first. `bundle` is a name, or a name and a version. */
export async function listEvals(
  scope: TenantScope,
  { limit, cursor, verdict, bundle, since }: EvalQuery & { limit: number; since?: string },
): Promise<Page<EvalSummary>> {
  const rows = await scope.query<{ summary: EvalSummary }>(
    `select summary from bridle.operational_memory, lateral (select content::jsonb->'summary' as summary) parsed
     where tenant = $1 and kind = 'eval' and ($2::text is null or id < $2)
       and ($3::text is null or summary->>'verdict' = $3) and ($5::text is null or summary->>'createdAt' >= $5)
       and ($4::text is null or exists (
         select from jsonb_array_elements_text(jsonb_path_query_array(summary, '$.variants[*].bundles[*]')) label
         where $4 in (label, split_part(label, '@', 1))))
     order by id desc limit $6`,
    [cursor, verdict, bundle, since, limit + 1],
  );
  return toPage(
    rows,
    limit,
    ({ summary }) => summary.id,
    ({ summary }) => asItStands(summary),
  );
}

/** The scenarios that failed in a run of the agent as configured which did not pass, and have not been run since. */
export function unmendedScenarios(scope: TenantScope, since: string) {
  return scope.query<{ scenario: string; runId: string }>(
    `select scenario, id as "runId" from (
       select distinct on (scenario) tally->>'scenario' as scenario, id, run->'summary'->>'verdict' as verdict, tally
       from bridle.operational_memory, lateral (select content::jsonb as run) parsed,
         jsonb_array_elements(run->'tallies'->-1) tally
       where tenant = $1 and kind = 'eval' and run->'summary'->>'createdAt' >= $2
         and run->'summary'->>'experiment' = 'false' and run->'summary'->>'verdict' <> 'running'
       order by scenario, id desc
     ) latest where verdict <> 'passed' and tally->>'failed' <> '0' order by scenario`,
    [since],
  );
}
