// An eval run: every scenario, under each variant, a number of times.
import { monotonicFactory } from 'ulid';
import type { Services } from '../../activities/step.ts';
import { errorFields } from '../../core/logger.ts';
import { must } from '../../core/session/state.ts';
import { cleanJson, describeIssues } from '../../values/json.ts';
import { baselineOf } from './baseline.ts';
import { alters, castAll, type Defaults, invalid, type Variant } from './casting.ts';
import { scenarioOfSession } from './from-session.ts';
import { EVAL_HEARTBEAT_MS, type EvalRequestKey, saveEval, saveTrial } from './run-store.ts';
import { type EvalRun, type NewEval, newEval, type Trial } from './schema/runs.ts';
import { EVAL_LIMITS } from './schema/scenario.ts';
import { compare } from './schema/statistics.ts';
import { bundleScoresOf, type Examined, scoreVariant, talliesOf, verdictOf } from './scoring.ts';
import { runTrial, type Tried } from './trial.ts';

export type { Variant };

const ulid = monotonicFactory();

export interface EvalRequest extends Omit<NewEval, 'variants' | 'scenarios'> {
  tenant: string;
  actor: string;
  /** As they are written. They are checked here. */
  scenarios?: unknown[];
  /** Of two, the first is the baseline. */
  variants?: Variant[];
  defaults?: Defaults;
  /** The one version of a bundle that the run is a score of, and the names of its own scenarios. */
  examines?: Examined;
  request?: EvalRequestKey;
  /** Ends the run with the verdict `error`. */
  signal?: AbortSignal;
  onTrial?(trial: Trial, progress: EvalRun['progress']): void;
}

/** Runs and stores an eval. It rejects, before any model is called, if the request cannot be graded. */
export async function runEval(services: Services, request: EvalRequest): Promise<EvalRun> {
  return (await startEval(services, request)).ended;
}

async function planEval(services: Services, request: EvalRequest) {
  const { tenant, defaults = {}, variants = [{}] } = request;
  const asked = { ...request, variants: variants.map(({ adjust: _, ...options }) => options) };
  const parsed = newEval.safeParse(
    cleanJson(Object.fromEntries(newEval.keyof().options.map((key) => [key, asked[key]]))),
  );
  if (!parsed.success) throw invalid(describeIssues(parsed.error.issues));
  const { scenarios, sessions, repeats, baseline } = parsed.data;
  const scope = services.store.scope(tenant);
  for (const id of sessions) scenarios.push(await scenarioOfSession(services.store, { tenant: scope.tenant, id }));
  const names = variants.map(
    ({ name }, index) => name ?? (variants.length === 1 ? 'current' : index ? 'candidate' : 'baseline'),
  );
  const twice = scenarios.find(({ name }, index) => scenarios.findIndex((other) => other.name === name) < index);
  const total = scenarios.length * variants.length * repeats;
  if (total === 0) throw invalid('scenarios: there are none to run');
  if (total > EVAL_LIMITS.trials)
    throw invalid(`repeats: that makes ${total} trials, and the limit is ${EVAL_LIMITS.trials}`);
  if (twice) throw invalid(`scenarios: two are named "${twice.name}"`);
  if (names[0] === names[1]) throw invalid('variants: the two need different names');
  if (baseline && variants.length > 1) throw invalid('baseline: compare with a stored run or with a variant, not both');
  const casts = await castAll(services, tenant, scenarios, variants, defaults);
  const stored = baseline && (await baselineOf(scope, baseline, scenarios));
  return { ...parsed.data, scope, names, total, casts, stored };
}

/** Gives the run as it starts. `ended` rejects only if the run cannot be stored. */
export async function startEval(services: Services, request: EvalRequest) {
  const { scope, scenarios, names, total, casts, stored, repeats, ...options } = await planEval(services, request);
  const createdAt = new Date().toISOString();
  const { name: _, ...changes } = request.variants?.at(-1) ?? {};
  const run: EvalRun = {
    ...{ id: `eval_${ulid()}`, label: options.label, verdict: 'running', actor: request.actor },
    ...{ createdAt, updatedAt: createdAt, scenarios: scenarios.length, repeats, progress: { done: 0, total } },
    experiment: Object.values(changes).some((change) => change !== undefined),
    ...{ variants: [], comparison: null, suppressedConflicts: 0, tallies: [], trials: [] },
  };
  const save = () => saveEval(scope, Object.assign(run, { updatedAt: new Date().toISOString() }), request.request);
  const logFailure = (error: unknown) =>
    services.logger.error({ run: run.id, ...errorFields(error) }, 'An eval failed');
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(request.signal ? [request.signal] : [])]);
  const tried: Tried[][] = names.map(() => []);
  // The variants take turns, so that a provider's bad minute falls on both.
  const jobs = scenarios
    .flatMap((scenario, at) => Array.from({ length: repeats }, (_, index) => ({ scenario, at, repeat: index + 1 })))
    .flatMap((job) => names.map((variant, side) => ({ ...job, variant, side })))
    .entries();

  async function work(): Promise<void> {
    for (const [index, { scenario, at, repeat, variant, side }] of jobs) {
      signal.throwIfAborted();
      const result = await runTrial(services, { ...must(casts[side]?.[at], 'cast'), signal }, scenario);
      const { models: _, ...trial } = { ...result, variant, repeat };
      tried[side]?.push(result);
      run.trials[index] = trial;
      await saveTrial(scope, run.id, index, trial, { subjectId: scenario.subject?.id, sessionId: scenario.session });
      run.progress.done += 1;
      request.onTrial?.(trial, { ...run.progress });
    }
  }

  async function conclude(): Promise<void> {
    run.tallies = tried.map((trials) => talliesOf(scenarios, trials));
    run.variants = await Promise.all(
      names.map((name, side) =>
        scoreVariant(
          services.store.rulebook,
          { name, altered: alters(request.variants?.[side]) },
          casts[side] ?? [],
          tried[side] ?? [],
          run.tallies[side] ?? [],
        ),
      ),
    );
    for (const [side, variant] of run.variants.entries()) {
      const tested = { examines: request.examines, named: request.variants?.[side]?.skills };
      variant.bundleScores = bundleScoresOf(variant, run.tallies[side] ?? [], tested);
    }
    const [first = [], second] = run.tallies;
    if (second) run.comparison = compare(names[0] ?? '', first, second);
    if (stored) run.comparison = compare(stored.id, stored.tallies, first);
    const suppresses = ({ checks }: Tried) => checks.some(({ grader }) => grader === 'evidence_conflict');
    run.suppressedConflicts = tried.at(-1)?.filter(suppresses).length ?? 0;
    Object.assign(run, verdictOf(run, options.threshold));
  }

  async function toTheEnd(): Promise<EvalRun> {
    const heartbeat = setInterval(() => save().catch(logFailure), EVAL_HEARTBEAT_MS);
    const giveUp = (error: unknown) => {
      if (!signal.aborted) logFailure(error);
      failed.abort();
    };
    await Promise.all(Array.from({ length: options.concurrency }, () => work().catch(giveUp)));
    if (!failed.signal.aborted) await conclude().catch(giveUp);
    clearInterval(heartbeat);
    if (run.verdict === 'running') {
      const reason = request.signal?.aborted ? 'It was interrupted' : "It failed: see the harness's log";
      Object.assign(run, { verdict: 'error', reason, trials: run.trials.filter(Boolean) } satisfies Partial<EvalRun>);
    }
    await save();
    return run;
  }

  await save();
  return { started: structuredClone(run), ended: toTheEnd() };
}
