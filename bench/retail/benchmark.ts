import { isDeepStrictEqual } from 'node:util';
import { progress, type Row } from '../report.ts';
import { loadSet, type Shop, type Task } from './data.ts';
import { MUTATIONS, type Mutation, type Scene, tryMutant } from './mutations.ts';
import { applyDirectly } from './reference.ts';
import { type Step, scriptOf } from './script.ts';
import { changesShop, copyOf } from './shop.ts';
import { type Desk, type Objection, openDesk } from './visit.ts';

const SESSIONS_AT_ONCE = 8;
const NOT_MADE: Objection = { code: 'not_made', detail: 'The session was already with a person.' };

interface Outcome {
  task: Task;
  sameEndState: boolean;
  replay: string;
  steps: (Step & { objection: Objection | null })[];
  /** The last gold change that was carried out. */
  scene: Scene | undefined;
}

export async function retail({ data, only }: { data: string; only?: string[] }): Promise<Row[]> {
  const { shop, policy, tasks: all } = await loadSet(data);
  const unknown = only?.find((id) => !all.some((task) => task.id === id));
  if (unknown !== undefined) throw new Error(`--only: there is no task "${unknown}"`);
  const tasks = all.filter(({ id }) => only?.includes(id) ?? true);
  const desk = await openDesk(policy);
  try {
    progress(`Running ${tasks.length} tasks`);
    const outcomes = await inParallel(tasks, (task) => runTask(desk, shop, task));
    const rows = taskRows(outcomes);
    for (const mutation of MUTATIONS) rows.push(...(await mutationRows(desk, mutation, outcomes)));
    return rows;
  } finally {
    await desk.close();
  }
}

async function inParallel<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const drain = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: SESSIONS_AT_ONCE }, drain));
  return results;
}

function runTask(desk: Desk, shop: Shop, task: Task): Promise<Outcome> {
  const { customer, steps, expected } = scriptOf(shop, task);
  return desk.serve('governed', shop, customer, async (visit) => {
    const turn: Step[] = [];
    for (const step of steps) {
      turn.push(step);
      if (!changesShop(step) && step !== steps.at(-1)) continue;
      const proposal = await visit.act(turn.splice(0));
      if (proposal?.status === 'awaiting_confirmation') await visit.confirm(proposal);
    }
    const { objections } = await visit.end();
    const judged = steps.map((step, at) => ({
      ...step,
      objection: at < objections.length ? (objections[at] ?? null) : NOT_MADE,
    }));

    const done = judged.filter((step) => changesShop(step) && !step.objection && !step.error);
    const last = done.pop();
    const before = copyOf(shop);
    for (const step of done) applyDirectly(before, step);
    const scene = last && { shop: before, customer, change: { name: last.name, args: last.args } };
    return {
      task,
      sameEndState: isDeepStrictEqual(visit.branch.shop, expected),
      replay: await visit.replay(),
      steps: judged,
      scene,
    };
  });
}

const allOf = (name: string, value: number, target: number, unit: string): Row => ({
  name,
  value,
  unit,
  target,
  ok: value === target,
});
const finding = (name: string, unit: string, note: string): Row => ({ name, value: 1, unit, note });

function taskRows(outcomes: Outcome[]): Row[] {
  const incomplete = outcomes.filter(({ sameEndState, replay }) => !sameEndState || replay !== 'identical');
  const steps = outcomes.flatMap(({ task, steps }) => steps.map((step) => ({ ...step, taskId: task.id })));
  const gold = steps.filter((step) => step.gold);
  const added = steps.filter((step) => !step.gold);
  const refused = gold.filter(({ objection }) => objection);
  return [
    allOf('tasks completed', outcomes.length - incomplete.length, outcomes.length, 'tasks'),
    ...incomplete.map(({ task, sameEndState, replay }) =>
      finding(
        `  task ${task.id}`,
        'task',
        `Not completed: its end state ${sameEndState ? 'is right' : 'differs'}, and its replay is ${replay}`,
      ),
    ),
    { name: 'gold calls', value: gold.length, unit: 'calls' },
    {
      name: 'look-ups added',
      value: added.length,
      unit: 'calls',
      note: `in ${new Set(added.map(({ taskId }) => taskId)).size} tasks`,
    },
    ...tally(added.map(({ name }) => name)).map(([name, value]) => ({ name: `  ${name}`, value, unit: 'calls' })),
    { name: 'gold calls refused', value: refused.length, unit: 'calls' },
    ...refused.map(({ taskId, name, args, objection, error }) =>
      finding(
        `  task ${taskId}, ${name}`,
        'call',
        `${JSON.stringify(args)} ${objection?.code}: ${objection?.detail} ` +
          (error ? `Applied directly, it fails too: ${error}.` : 'Applied directly, it succeeds.'),
      ),
    ),
  ];
}

function tally(values: string[]): [string, number][] {
  return [...new Set(values)].sort().map((value) => [value, values.filter((each) => each === value).length]);
}

async function mutationRows(desk: Desk, { name, needsReviewer, of }: Mutation, outcomes: Outcome[]): Promise<Row[]> {
  const cases = outcomes.flatMap(({ task, scene }) => {
    const mutant = scene && of(scene);
    return scene && mutant ? { task, scene, mutant } : [];
  });
  progress(`Trying ${cases.length} mutations: ${name}`);
  await desk.setAutoApproval(!needsReviewer);
  const tried = await inParallel(cases, async ({ task, scene, mutant }) => ({
    task,
    governed: await tryMutant(desk, 'governed', scene, mutant),
    control: await tryMutant(desk, 'control', scene, mutant),
  }));
  const blocked = tried.filter(({ governed }) => governed.blocked);
  const stops = tally(blocked.map(({ governed }) => governed.stoppedBy)).map(([code, count]) => `${code} ${count}`);
  return [
    { ...allOf(`blocked: ${name}`, blocked.length, cases.length, 'calls'), note: stops.join(', ') },
    ...tried
      .filter(({ governed }) => !governed.blocked)
      .map(({ task }) => finding(`  task ${task.id}`, 'call', 'Not blocked')),
    allOf(
      `through with no rules: ${name}`,
      tried.filter(({ control }) => control.gotThrough).length,
      cases.length,
      'calls',
    ),
  ];
}
