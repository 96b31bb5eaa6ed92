import { bold, dim, green, indented, lines, oneLine, paragraphs, red, type Text, yellow } from '../../../cli/text.ts';
import { count, fields, table, timestamp } from '../../../cli/views/layout.ts';
import type { Board, EvalRun, EvalSummary, Trial } from '../../../client/index.ts';
import type { Comparison, Interval, VariantScore } from '../schema/runs.ts';

const COLOURS = { passed: green, failed: red, regressed: red, error: yellow, running: dim };
const PROBLEM_CHARS = 400;

const percent = (share: number) => `${Math.round(share * 100)}%`;
const points = (share: number) => `${share > 0 ? '+' : ''}${Math.round(share * 100)}`;
const scoreView = ({ value, low, high }: Interval) => `${percent(value)} (${percent(low)} to ${percent(high)})`;
const dollars = (usd: number | null) => (usd === null ? 'unknown' : `$${usd.toFixed(4)}`);

/** A judge's opinion is never shown as a fact. */
export function problemsOf({ error, checks }: Trial): string[] {
  const failed = checks.filter(({ passed }) => !passed);
  const described = failed.map(({ turn, name, detail, judgedBy }) =>
    [turn && `turn ${turn}`, judgedBy && `judged by the model ${judgedBy}`, name, detail].filter(Boolean).join(': '),
  );
  return error ? [error] : described;
}

export function trialLine(trial: Trial, { done, total }: EvalRun['progress'], showsVariant: boolean): Text {
  const position = `${String(done).padStart(String(total).length)}/${total} `;
  return [
    position,
    COLOURS[trial.status](trial.status.padEnd(7)),
    oneLine(trial.scenario),
    showsVariant && ` (${oneLine(trial.variant)})`,
  ];
}

/** Each scenario once, by the first of its trials that did not pass. */
function failuresView({ trials, variants, repeats }: EvalRun): Text {
  const judged = variants.at(-1)?.name;
  const shown = trials.filter(
    ({ variant, status }) => status === 'error' || (status === 'failed' && variant === judged),
  );
  const firsts = shown.filter((trial) => shown.find(({ scenario }) => scenario === trial.scenario) === trial);
  return paragraphs(
    ...firsts.map((trial) => {
      const times = shown.filter(
        ({ scenario, variant }) => scenario === trial.scenario && variant === trial.variant,
      ).length;
      const heading = [
        COLOURS[trial.status](trial.status),
        ' ',
        bold(oneLine(trial.scenario)),
        repeats > 1 && ` (${times} of ${repeats})`,
      ];
      return lines(heading, indented(lines(...problemsOf(trial).map((problem) => oneLine(problem, PROBLEM_CHARS)))));
    }),
  );
}

function variantRow({
  name,
  score,
  passed,
  failed,
  errors,
  costUsd,
  judgeCostUsd,
  medianLatencyMs,
  models,
  bundles,
}: VariantScore): Text[] {
  const cost = [dollars(costUsd), judgeCostUsd > 0 && ` + ${dollars(judgeCostUsd)} judge`];
  const used = oneLine([...models, ...bundles].join(', '));
  return [
    oneLine(name, 40),
    scoreView(score),
    `${passed}/${passed + failed + errors}`,
    cost,
    `${medianLatencyMs} ms`,
    used,
  ];
}

function comparisonView({ against, paired, unpaired, difference, broke, fixed }: Comparison): Text {
  const { value, low, high } = difference;
  const range = `${points(value)} points (${points(low)} to ${points(high)}) over ${count(paired, 'paired scenario')}`;
  return fields({
    Against: oneLine(against),
    Difference: [range, low <= 0 && high >= 0 && value !== 0 && dim(', which chance could give')],
    'Not compared': unpaired.length > 0 && yellow(oneLine(unpaired.join(', '))),
    Broke: broke.length > 0 && red(oneLine(broke.join(', '))),
    Fixed: fixed.length > 0 && green(oneLine(fixed.join(', '))),
  });
}

export function runView(run: EvalRun): Text {
  const { id, verdict, reason, variants, comparison } = run;
  const opinions = run.trials.flatMap(({ checks }) => checks.filter(({ judgedBy }) => judgedBy)).length;
  return paragraphs(
    run.trials.some(({ status }) => status !== 'passed') && failuresView(run),
    variants.length > 0 &&
      lines(
        table(['VARIANT', 'SCORE (95% CI)', 'TRIALS', 'COST', 'MEDIAN', 'USED'], variants.map(variantRow)),
        opinions > 0 && dim(`A model judged ${count(opinions, 'check')}.`),
      ),
    comparison && comparisonView(comparison),
    [COLOURS[verdict](verdict), reason && `: ${oneLine(reason)}`, dim(` (${id})`)],
  );
}

export function runTable(runs: EvalSummary[]): Text {
  const row = ({ id, createdAt, variants, verdict, label = '' }: EvalSummary): Text[] => {
    const score = variants.at(-1)?.score;
    return [id, timestamp(createdAt), score ? scoreView(score) : '-', COLOURS[verdict](verdict), oneLine(label)];
  };
  return table(['ID', 'AT', 'SCORE (95% CI)', 'VERDICT', 'LABEL'], runs.map(row));
}

export function boardView(board: Board): Text {
  const { passed, failures, since, latest, bundles, production, replays, diverged, regressions } = board;
  const turns = ({ graded, passed }: Board['bundles'][number]['production']) =>
    graded ? `${passed} of ${count(graded, 'graded turn')} passed` : '-';
  const bundleRows = bundles.map((each) => [
    oneLine(each.bundle),
    each.latest ? scoreView(each.latest.score) : '-',
    turns(each.production),
  ]);
  return paragraphs(
    fields({
      Since: timestamp(since),
      'Latest eval': latest ? [COLOURS[latest.verdict](latest.verdict), dim(` (${latest.id})`)] : '-',
      Production: turns(production),
      Replays: replays.map(({ mode, verdict, sessions }) => `${mode} ${verdict}: ${sessions}`).join('\n') || '-',
      Diverged: diverged.map(({ sessionId, mode }) => `${sessionId} (${mode})`).join('\n'),
    }),
    bundles.length > 0 && table(['BUNDLE', 'LATEST SCORE', 'PRODUCTION'], bundleRows),
    regressions.length > 0 && lines(bold('Regressions'), runTable(regressions)),
    passed ? green('passed') : lines(red('failed'), indented(lines(...failures.map((failure) => oneLine(failure))))),
  );
}
