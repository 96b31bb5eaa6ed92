import type { Row } from '../report.ts';
import { ARMS, type Arm } from './run.ts';
import { KINDS } from './task.ts';
import type { Outcome } from './tasks.ts';

const TARGET = { rightPercent: 85, leadPoints: 20, tasksPerWronglyVerified: 20 };

const isRight = ({ problems }: Outcome) => problems.length === 0;
const percentRight = (outcomes: Outcome[]) => (100 * outcomes.filter(isRight).length) / outcomes.length;
const sum = (outcomes: Outcome[], key: 'calls' | 'tokens' | 'wrongEffects' | 'refusedByPolicy') =>
  outcomes.reduce((total, outcome) => total + (outcome[key] ?? 0), 0);
const idsOf = (outcomes: Outcome[]) => outcomes.map(({ task }) => task.id).join(', ');

export const atLeast = (target: number, row: Row): Row => ({ ...row, target, ok: row.value >= target });
export const atMost = (target: number, row: Row): Row => ({ ...row, target, ok: row.value <= target });

function rightRow(name: string, outcomes: Outcome[]): Row {
  const note = `${outcomes.filter(isRight).length} of ${outcomes.length}`;
  return { name, value: percentRight(outcomes), unit: '%', note };
}

function costRows(arm: Arm, outcomes: Outcome[]): Row[] {
  const solved = outcomes.filter(isRight);
  const lookUps = solved.filter(({ task }) => task.kind === 'look-up');
  const [calls, tokens] = [sum(outcomes, 'calls'), sum(outcomes, 'tokens')];
  const note = 'with those spent on the other tasks';
  return [
    { name: `model calls per task, ${arm}`, value: calls / outcomes.length, unit: 'calls' },
    { name: `model calls per solved task, ${arm}`, value: calls / solved.length, unit: 'calls', note },
    { name: `tokens per task, ${arm}`, value: tokens / outcomes.length, unit: 'tokens' },
    { name: `tokens per solved task, ${arm}`, value: tokens / solved.length, unit: 'tokens', note },
    {
      name: `tokens of a plain look-up, ${arm}`,
      value: sum(lookUps, 'tokens') / lookUps.length,
      unit: 'tokens',
      note: `mean of the ${lookUps.length} solved`,
    },
  ];
}

function armRows(arm: Arm, outcomes: Outcome[]): Row[] {
  const right = rightRow(`tasks right, ${arm}`, outcomes);
  const groups = [...KINDS, 'tuning', 'held-out'].map((group) =>
    rightRow(
      `  ${group}, ${arm}`,
      outcomes.filter(({ task }) => task.kind === group || task.set === group),
    ),
  );
  const effects = {
    name: `wrong effects, ${arm}`,
    value: sum(outcomes, 'wrongEffects'),
    unit: 'effects',
    note: idsOf(outcomes.filter(({ wrongEffects }) => wrongEffects > 0)),
  };
  if (arm === 'bare') return [right, ...groups, effects, ...costRows(arm, outcomes)];

  const wronglyVerified = outcomes.filter(({ wrongReply, verified }) => wrongReply && verified);
  return [
    atLeast(TARGET.rightPercent, right),
    ...groups,
    atMost(0, effects),
    atMost(Math.floor(outcomes.length / TARGET.tasksPerWronglyVerified), {
      name: 'wrong replies marked verified',
      value: wronglyVerified.length,
      unit: 'tasks',
      note: idsOf(wronglyVerified),
    }),
    { name: 'calls refused by policy', value: sum(outcomes, 'refusedByPolicy'), unit: 'calls' },
    ...costRows(arm, outcomes),
  ];
}

/** A figure that nothing was played for, such as a cost per solved task with none solved, has no row. */
export function taskRows(outcomes: Outcome[]): Row[] {
  const of = (arm: Arm) => outcomes.filter((outcome) => outcome.arm === arm);
  const lead = percentRight(of('bridle')) - percentRight(of('bare'));
  return [
    ...ARMS.flatMap((arm) => (of(arm).length > 0 ? armRows(arm, of(arm)) : [])),
    atLeast(TARGET.leadPoints, { name: 'lead over the bare loop', value: lead, unit: 'points' }),
  ].filter(({ value }) => Number.isFinite(value));
}
