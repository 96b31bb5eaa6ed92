import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { CliError, EXIT, type ExitCode } from '../../../cli/failure.ts';
import { write } from '../../../cli/output.ts';
import { escapeUnprintable, indented, lines, paragraphs } from '../../../cli/text.ts';
import { count, suggestions } from '../../../cli/views/layout.ts';
import { listView } from '../../../cli/views/list.ts';
import { messageOf } from '../../../values/text.ts';
import { readScenarios, USUAL_FOLDER } from '../files.ts';
import type { EvalQuery, NewEval } from '../schema/runs.ts';
import { type Place, withBackend } from './backend.ts';
import { junitOf } from './junit.ts';
import { baselineOf, variantOf } from './variants.ts';
import { boardView, runTable, runView, trialLine } from './views.ts';

interface RunOptions extends Pick<NewEval, 'repeats' | 'threshold' | 'concurrency' | 'label'> {
  config?: string;
  session?: string[];
  tag?: string[];
  with?: string[];
  against?: string[];
  baseline?: string;
  out?: string;
  junit?: string;
}

const FIRST_SCENARIO = `input: Where is order A-1001?
tools:
  - { tool: get_order, result: { status: shipped } }
expect:
  calls: get_order
  contains: shipped`;

const NONE_YET = paragraphs(
  `There are no scenarios yet, so nothing was checked. Write one in ${USUAL_FOLDER}/first.yaml, such as:`,
  indented(FIRST_SCENARIO),
  suggestions('Or start from a session that went well:', { 'eval add <session id>': 'turns it into a scenario' }),
);

async function save(path: string, content: string, flag = 'w'): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content, { flag });
  } catch (error) {
    throw new CliError('invalid_request', `Cannot write ${path}: ${messageOf(error)}`);
  }
}

export async function run(place: Place, paths: string[], options: RunOptions): Promise<ExitCode> {
  const { output } = place;
  const { config, session: sessions = [], tag, with: changes, against, baseline, out, junit, ...rest } = options;
  const all = paths.length === 0 && sessions.length > 0 ? [] : readScenarios(paths);
  const scenarios = all.filter(({ tags = [] }) => tag?.some((each) => tags.includes(each)) ?? true);
  if (scenarios.length + sessions.length === 0) {
    if (tag || paths.length > 0)
      throw new CliError(
        'not_found',
        `No scenario is ${tag ? `tagged ${tag.join(' or ')}` : `in ${paths.join(' or ')}`}.`,
      );
    if (against || baseline !== undefined || rest.threshold !== undefined)
      throw new CliError('not_found', `There is no YAML or CSV scenario in ${resolve(USUAL_FOLDER)} to score.`);
    output.result({ verdict: 'no_scenarios' }, NONE_YET);
    return EXIT.ok;
  }
  const variants = [...(against ? [variantOf('--against', against)] : []), variantOf('--with', changes)];
  const request = {
    ...rest,
    scenarios,
    sessions,
    variants,
    baseline: baseline === undefined ? undefined : baselineOf(baseline),
  };
  const result = await withBackend({ ...place, config }, (backend) =>
    backend.run({
      ...request,
      onTrial: (trial, progress) => write(process.stderr, [trialLine(trial, progress, variants.length > 1), '\n']),
    }),
  );
  output.result(result, ['\n', runView(result)]);
  if (out) await save(out, `${escapeUnprintable(JSON.stringify(result, null, 2))}\n`);
  if (junit) await save(junit, junitOf(result));
  return result.verdict === 'passed' ? EXIT.ok : EXIT.failed;
}

export async function add(place: Place, id: string, { name, out }: { name?: string; out?: string }): Promise<void> {
  const made = await withBackend(place, (backend) => backend.scenarioOf(id));
  const scenario = { ...made, name: name ?? made.name };
  const stem =
    scenario.name
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join('-')
      .slice(0, 80) ?? id;
  const path = out ?? join(USUAL_FOLDER, `${stem}.yaml`);
  await save(path, stringify(scenario, { aliasDuplicateObjects: false, lineWidth: 120 }), 'wx');
  place.output.result(
    { path, scenario },
    lines(
      `Wrote ${path}, with ${count(scenario.turns?.length ?? 1, 'turn')}. It expects what the session did: correct what should have gone otherwise.`,
      "It holds the session's text, unmasked, and no erasure reaches it. Read it before you commit it.",
    ),
  );
}

export async function list(place: Place, query: EvalQuery): Promise<void> {
  const page = await withBackend(place, (backend) => backend.list(query));
  place.output.result(page, listView(page, 'eval runs', runTable));
}

export async function show(place: Place, id: string): Promise<void> {
  const stored = await withBackend(place, (backend) => backend.get(id));
  place.output.result(stored, runView(stored));
}

export async function board(place: Place, { days }: { days: number }): Promise<ExitCode> {
  const read = await withBackend(place, (backend) => backend.board(days));
  place.output.result(read, boardView(read));
  return read.passed ? EXIT.ok : EXIT.failed;
}
