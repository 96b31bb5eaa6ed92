import { bold, dim, green, indented, lines, oneLine, paragraphs, red, type Text, yellow } from '../../../cli/text.ts';
import { columns, command, count, fields, table, timestamp } from '../../../cli/views/layout.ts';
import type {
  SkillBundle,
  SkillEvaluation,
  SkillStatus,
  SkillStep,
  SkillSummary,
  SkillVersion,
} from '../../../client/index.ts';
import { labelOf } from '../bundle.ts';
import { isBroken, percent, titleOf } from '../warnings.ts';

function statusView(status: SkillStatus): Text {
  if (status === 'active') return green(status);
  return ['failed', 'rejected', 'demoted'].includes(status) ? red(status) : status;
}

const scoreView = (score: number | null | undefined) => (typeof score === 'number' ? percent(score) : '-');

export function skillTable(skills: SkillSummary[]): Text {
  return table(
    ['NAME', 'IN FORCE', 'SCORE', 'LATEST', 'DESCRIPTION'],
    skills.map(({ name, active, latest }) => [
      name,
      active ? String(active.version) : '-',
      scoreView(active?.score),
      [`${latest.version} `, statusView(latest.status)],
      oneLine((active ?? latest).description),
    ]),
  );
}

function remarkOn({ type, note, acknowledged = [], restored }: SkillStep): string {
  const after = type === 'demoted' && (restored ? `Version ${restored} is in force again.` : 'No version is in force.');
  return [acknowledged.length > 0 && `Acknowledged ${acknowledged.join(', ')}.`, after, note].filter(Boolean).join(' ');
}

export function stepTable(steps: SkillStep[]): Text {
  return table(
    ['WHEN', 'VERSION', 'STEP', 'BY', 'NOTE'],
    steps.map((step) => [
      timestamp(step.at),
      String(step.version),
      step.type,
      oneLine(step.actor),
      oneLine(remarkOn(step) || '-'),
    ]),
  );
}

const settingsOf = (values: object) => Object.entries(values).map(([name, value]) => `${name} ${value}`);

function contentsOf(bundle: SkillBundle): Record<string, Text> {
  const { description, load, appliesTo, tools, budgets, examples, guardrails, files, scenarios, threshold } = bundle;
  const spending = Object.entries(budgets).flatMap(([scope, caps]) =>
    Object.entries(caps).map(([name, cap]) => `${scope}.${name} ${cap}${name === 'time' ? 'ms' : ''}`),
  );
  return {
    About: oneLine(description),
    For: oneLine(settingsOf(appliesTo).join('; ') || 'every session'),
    Prompt: `${count(bundle.prompt.length, 'character')}, ${count(examples.length, 'example')}, ${load === 'always' ? 'always shown' : 'read on demand'}`,
    Tools: tools && oneLine(tools.join(', ') || 'none'),
    Blocks: guardrails.length > 0 && lines(...guardrails.map(({ on, pattern }) => oneLine(`/${pattern}/ on ${on}`))),
    Budgets: spending.join(', '),
    Files: oneLine(Object.keys(files).join(', ')),
    Scenarios: scenarios.length > 0 ? `${scenarios.length}, of which ${percent(threshold)} must pass` : 'none',
  };
}

export function bundleView(bundle: SkillBundle, notes: string[]): Text {
  return lines(bold(bundle.name), fields(contentsOf(bundle)), ...notes.map((note) => yellow(oneLine(note))));
}

function evaluationView({ passed, score, threshold, refusals, warnings, scenarios }: SkillEvaluation): Text {
  const scored = score === null ? '' : `: ${percent(score)} against a threshold of ${percent(threshold)}`;
  const failures = scenarios
    .filter((result) => !result.passed)
    .map((result) => {
      const origin = result.origin === 'dropped' || result.origin === 'changed' ? dim(` (${result.origin})`) : '';
      const problems = result.problems.map((problem) => dim(oneLine(problem)));
      return [red(isBroken(result) ? 'broke' : 'fails'), lines([oneLine(titleOf(result)), origin], ...problems)];
    });
  return lines(
    [passed ? green('Passed') : red('Refused'), scored],
    ...refusals.map((refusal) => oneLine(refusal)),
    failures.length > 0 && indented(columns(failures)),
    warnings.length > 0 && columns(warnings.map(({ code, detail }) => [yellow(code), oneLine(detail)])),
  );
}

function nextStep(version: SkillVersion): Text {
  const codes = version.evaluation?.warnings.map(({ code }) => code).join();
  const label = labelOf(version);
  const words: Partial<Record<SkillStatus, string>> = {
    proposed: `evaluate ${label}`,
    passed: `approve ${label}${codes ? ` --acknowledge ${codes}` : ''}`,
    approved: `promote ${label}`,
  };
  return words[version.status] && ['Next: ', command(`skills ${words[version.status]}`)];
}

export function versionView(version: SkillVersion): Text {
  const { sessions, score, failed, unverified, ratedDown } = version.production;
  const faults = `${failed} failed, ${unverified} unverified, ${ratedDown} rated down`;
  const Production = sessions > 0 && `${scoreView(score)} of ${count(sessions, 'session')} went well (${faults})`;
  return paragraphs(
    lines(
      [bold(labelOf(version)), ' ', statusView(version.status)],
      fields({ ...contentsOf(version.bundle), Production }),
    ),
    version.evaluation && evaluationView(version.evaluation),
    stepTable(version.steps),
    nextStep(version),
  );
}
