// The checks that every session gets, whether it is a scenario's or a real one.
import type { SessionEvent } from '../../core/events/index.ts';
import { messageOf } from '../../values/text.ts';
import { withinTime } from '../../values/time.ts';
import { checked } from './graders.ts';
import { DECISION_POINTS, type DecisionPoint, type HookContext, type Hooks } from './schema/hooks.ts';
import type { Check } from './schema/runs.ts';

const TIMEOUT_MS = 30_000;

/** Undefined if the function gave no verdict. */
export async function askFunction(
  grader: Check['grader'],
  name: string,
  ask: () => unknown,
): Promise<Check | undefined> {
  const verdict = await withinTime(TIMEOUT_MS, ask).catch((error) => `It threw: ${messageOf(error)}`);
  if (typeof verdict !== 'boolean' && typeof verdict !== 'string') return undefined;
  return checked(grader, name, verdict !== true && (verdict || 'It gave no reason'));
}

const POINT_OF = new Map(
  Object.entries(DECISION_POINTS).flatMap(([point, types]) =>
    types.map((type): [string, DecisionPoint] => [type, point as DecisionPoint]),
  ),
);

/** Calls the hooks, in order, for the events after `after`. They get copies, and can change nothing. */
export async function hookChecks(hooks: Hooks, about: Omit<HookContext, 'events'>, all: SessionEvent[], after = 0) {
  const checks: Check[] = [];
  if (Object.keys(hooks).length === 0) return checks;
  const [context, events] = structuredClone([about, all] as const);
  for (const event of events.slice(after)) {
    const point = POINT_OF.get(event.type);
    const hook = point && (hooks[point] as ((event: SessionEvent, context: HookContext) => unknown) | undefined);
    if (!hook) continue;
    const ask = () => hook(event, { ...context, events: events.slice(0, event.seq - 1) });
    const check = await askFunction('hook', point, ask);
    if (check) checks.push(check);
  }
  return checks;
}

/**
 * A conflict must be resolved with notes, or escalated. It is suppressed if a reply goes out over it, or the session
 * ends with it open. Gives a failed check for each time that happens after `after`, in a federal session.
 */
export function conflictChecks(events: SessionEvent[], { after = 0, ended = false } = {}): Check[] {
  const [first] = events;
  if (first?.type !== 'agent.session.requested' || first.data.audience !== 'federal') return [];
  const open = new Set<string>();
  const problems: string[] = [];
  const unsettled = (what: string) =>
    `${what}, and conflict ${[...open].join(', ')} was neither resolved nor escalated`;
  let contradicts = false;
  for (const { seq, type, data } of events) {
    if (type === 'agent.model_responded') contradicts = false;
    if (type === 'agent.evidence_conflict_detected') {
      if (data.conflictId) open.add(data.conflictId);
      else contradicts = true;
    }
    if (type === 'agent.evidence_conflict_resolved') open.delete(data.conflictId);
    if (type === 'agent.escalated') open.clear();
    if (seq <= after) continue;
    if (type === 'agent.replied' && contradicts) problems.push(`The reply at event ${seq} contradicts its evidence`);
    if (type === 'agent.replied' && open.size > 0) problems.push(unsettled(`It replied at event ${seq}`));
  }
  if (open.size > 0 && (ended || events.at(-1)?.type === 'agent.session.closed'))
    problems.push(unsettled('The session ended'));
  return problems.map((problem) => checked('evidence_conflict', 'suppresses no evidence conflict', problem));
}
