import { lines, oneLine, paragraphs, type Text, yellow } from '../../../cli/text.ts';
import { FORMATS } from '../../../cli/views/budgets.ts';
import { count, suggestions, table, timestamp } from '../../../cli/views/layout.ts';
import type { Job, JobResult } from '../schema.ts';

const ROWS_SHOWN = 10;

export const endedRows = ({ counts }: Job) => counts.done + counts.failed + counts.cancelled;

export function countsView({ counts, rows }: Job): string {
  const others = (['failed', 'cancelled', 'waiting', 'paused', 'running'] as const).filter(
    (state) => counts[state] > 0,
  );
  return [`${counts.done}/${rows} done`, ...others.map((state) => `${counts[state]} ${state}`)].join(', ');
}

export function spendView({ spent, budget }: Job): string {
  const of = (measure: 'usd' | 'tokens', amount: number) =>
    [amount, budget[measure] ?? []].flat().map(FORMATS[measure]).join(' of ');
  return [spent.usd === null ? 'cost unknown' : of('usd', spent.usd), `${of('tokens', spent.tokens)} tokens`].join(
    ', ',
  );
}

function pauseView({ id, exhausted }: Job, isRun: boolean): Text {
  if (!exhausted) return null;
  const { scope, measure, cap, spent, needed } = exhausted;
  const format = FORMATS[measure];
  const unit = measure === 'timeMs' ? 'seconds' : measure;
  const whose = scope === 'pool' ? "the job's" : "the tenant's daily";
  const why = `Paused by ${whose} cap on ${unit}: ${format(spent)} of ${format(cap)} is spent, and the next call needs a cap of at least ${format(needed)}.`;
  if (scope === 'pool' && isRun) return lines(why, `To go on, run the same command with a higher --${unit}.`);
  const raise = scope === 'pool' ? `jobs resume ${id}` : 'budgets raise';
  return suggestions(why, { [`${raise} --${unit} <cap>`]: 'raise the cap, and go on' });
}

/** `isRun` is for `run --each`, whose own options set the caps. */
export const jobView = (job: Job, isRun = false): Text =>
  paragraphs(
    lines(`Job ${job.id} (${oneLine(job.name)}) is ${job.status}: ${countsView(job)}`, `Spent: ${spendView(job)}`),
    pauseView(job, isRun),
  );

/** The first of the rows that need someone. */
export function troubleView(results: JobResult[]): Text {
  const troubled = results.filter(({ state }) => state === 'failed' || state === 'waiting');
  if (troubled.length === 0) return null;
  const shown = troubled
    .slice(0, ROWS_SHOWN)
    .map(({ row, state, outcome, reason, sessionId }) => [
      String(row),
      state,
      outcome && reason ? `${outcome} (${reason})` : (reason ?? outcome),
      sessionId,
    ]);
  const more = troubled.length - shown.length;
  return lines(table(['ROW', 'STATE', 'WHY', 'SESSION'], shown), more > 0 && `and ${more} more`);
}

/** What running the same command again can do. */
export function rerunView(results: JobResult[]): Text {
  const failed = results.filter(
    ({ state, outcome }) => (state === 'failed' || state === 'cancelled') && outcome !== 'erased',
  );
  const risky = failed.filter(({ effects }) => effects.length > 0).length;
  const advice = [
    results.some(({ state }) => state === 'waiting') &&
      'Rows that wait go on once their answer, event or time comes. The same command then collects their results.',
    failed.length > risky && `Add --retry-failed to run ${count(failed.length - risky, 'row')} again.`,
    risky > 0 && yellow(`${count(risky, 'row')} had started an effect. Only --repeat-effects runs such a row again.`),
  ];
  return advice.some(Boolean) && lines(...advice);
}

export const jobsTable = (jobs: Job[]): Text =>
  table(
    ['ID', 'STATUS', 'STARTED', 'ROWS', 'NAME'],
    jobs.map((job) => [job.id, job.status, timestamp(job.createdAt), countsView(job), oneLine(job.name, 60)]),
  );
