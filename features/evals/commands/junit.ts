import { escapeUnprintable } from '../../../cli/text.ts';
import type { EvalRun, Trial } from '../../../client/index.ts';
import { problemsOf } from './views.ts';

/** XML has no way to write a control character or a non-character, so those are spelled out or replaced. */
const escaped = (text: string) =>
  escapeUnprintable(text)
    .replace(/[\ufffe\uffff\p{Cs}]/gu, '\ufffd')
    .replace(/[<>&"\n\t]/g, (character) => `&#${character.charCodeAt(0)};`);

function element(name: string, attributes: Record<string, string | number>, content = ''): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${written.join('')}${content ? `>${content}</${name}>` : '/>'}`;
}

interface Case {
  name: string;
  status: Trial['status'];
  problems: string[];
  ms: number;
}

function caseElement({ name, status, problems, ms }: Case): string {
  const kind = status === 'error' ? 'error' : 'failure';
  const outcome =
    status === 'passed' ? '' : element(kind, { message: problems[0] ?? '' }, escaped(problems.join('\n')));
  return element('testcase', { classname: 'bridle.eval', name, time: ms / 1000 }, outcome);
}

/** A case for each trial of the variant that is judged, and one for the verdict. */
export function junitOf({ id, verdict, reason, variants, trials, repeats, createdAt }: EvalRun): string {
  const judged = variants.at(-1)?.name;
  const cases: Case[] = trials
    .filter(({ variant }) => variant === judged)
    .map((trial) => ({
      name: repeats > 1 ? `${trial.scenario} #${trial.repeat}` : trial.scenario,
      ...{ status: trial.status, problems: problemsOf(trial), ms: trial.latencyMs },
    }));
  const status = verdict === 'passed' || verdict === 'error' ? verdict : 'failed';
  cases.push({ name: 'The run as a whole', status, problems: [reason ?? ''], ms: 0 });
  const count = (wanted: Case['status']) => cases.filter((each) => each.status === wanted).length;
  const totals = { tests: cases.length, failures: count('failed'), errors: count('error') };
  const about = { name: `${id} ${judged ?? ''}`.trim(), ...totals, timestamp: createdAt.slice(0, 19) };
  const suite = element('testsuite', about, `\n${cases.map(caseElement).join('\n')}\n`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', totals, `\n${suite}\n`)}\n`;
}
