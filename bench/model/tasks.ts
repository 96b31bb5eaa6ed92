import { playBare } from './bare.ts';
import { playInBridle, withHarness } from './bridle.ts';
import { allTasks, DOMAINS, type ListedTask } from './domains/index.ts';
import { judge, type Verdict } from './judge.ts';
import { type Arm, measure, type Run } from './run.ts';
import { type Ending, found } from './task.ts';
import { openWorld, type World } from './world.ts';

export const SETS = ['tuning', 'held-out', 'all'] as const;

export interface Outcome extends Ending, Verdict {
  task: ListedTask;
  arm: Arm;
  calls: number;
  tokens: number;
}

export function chooseTasks(set: (typeof SETS)[number], only: string[] | undefined): string[] {
  const ids = allTasks().flatMap((task) => (set === 'all' || task.set === set ? task.id : []));
  const unknown = only?.find((id) => !ids.includes(id));
  if (unknown !== undefined) throw new Error(`--only: there is no task "${unknown}" in the set "${set}"`);
  return ids.filter((id) => only?.includes(id) ?? true);
}

/** One arm after the other, so that a local server can reuse each prompt's prefix. */
export async function playTasks(run: Run, ids: string[]): Promise<Outcome[]> {
  const worlds = new Map(DOMAINS.map((domain) => [domain.name, openWorld(domain)]));
  const outcomes: Outcome[] = [];

  async function playAll(arm: Arm, play: (world: World, task: ListedTask) => Promise<Ending>) {
    for (const id of ids) {
      // Made again with the data, as a run may pass midnight.
      const task = found(
        allTasks().find((each) => each.id === id),
        id,
      );
      const world = found(worlds.get(task.domain), task.domain);
      world.reset();
      const outcome = await measure(run, arm, id, async () => {
        const ending = await play(world, task);
        return { ...ending, ...judge(task, ending, world.effects), task };
      });
      outcomes.push(outcome);
    }
  }

  if (run.arms.includes('bare')) await playAll('bare', (world, task) => playBare(run.model, world, task));
  if (run.arms.includes('bridle')) {
    const agents = [...worlds].map(([name, { instructions, tools }]) => [name, { instructions, tools }]);
    await withHarness(run.model, { agents: Object.fromEntries(agents) }, (harness) =>
      playAll('bridle', (world, task) => playInBridle(harness, world, task)),
    );
  }
  return outcomes;
}
