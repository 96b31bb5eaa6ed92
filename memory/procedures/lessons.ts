// The procedure that a turn teaches, in a copy for its owner and one to share.
import type { Call } from '../../core/session/call.ts';
import { manifestOf, type Session, specOf } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import { digestOf } from '../../values/digest.ts';
import { stringsIn } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import type { MemoryItem } from '../engine.ts';
import { idOf } from '../revisions.ts';
import { ownerScope, privateScope, sharedScope } from '../scopes.ts';
import { fromTool, learnerOf, tasksOf, vocabularyOf } from '../turn-items.ts';
import { type Example, taskOfExample } from './examples.ts';
import { answeringCalls, procedureLessonsOf, recipeOf, textOfSteps } from './recipe.ts';
import { Request } from './request.ts';
import { GAP, hasSlot } from './wording.ts';

export const digestOfInstructions = (...texts: (string | undefined)[]) =>
  digestOf(texts.filter(Boolean).join('\n\n')).slice(0, 16);

/** Whether the turn's message is all that a model has been told of what is wanted. */
export function standsAlone({ conversation, identity }: Session, turn: Turn): boolean {
  const isPlain = !turn.isEvent && !turn.attachments?.length && !turn.context && turn.handOffs.length === 0;
  const [first] = conversation;
  return isPlain && !identity.child && first?.role === 'user' && first.turn === turn;
}

/** What a tool says of its own call in prose, which a model can read and the harness cannot run. */
function advice(session: Session, turn: Turn, calls: Call[]): MemoryItem[] {
  const { own, shared } = tasksOf(session, turn);
  const learner = learnerOf(session, turn.actor);
  const items = calls.flatMap((call) => procedureLessonsOf(call).map((each) => fromTool(session, turn, call, each)));
  return [
    ...(own ? items.map((item) => ({ ...item, scope: ownerScope(learner), tasks: [own], copyOf: idOf(item) })) : []),
    ...(shared && learner.subjectId === undefined ? items.map((item) => ({ ...item, tasks: [shared] })) : []),
  ];
}

export function proceduresOf(session: Session, turn: Turn): MemoryItem[] {
  const calls = turn.outcomeOf ? [] : answeringCalls(session, turn);
  const last = calls.at(-1);
  if (!last) return [];
  const lessons = calls.flatMap(procedureLessonsOf);
  if (lessons.some(({ statement }) => !statement)) return advice(session, turn, calls);
  // The harness's own run shows nothing that it did not know.
  if (turn.procedure?.isSure && calls.every(({ added }) => added !== undefined)) return [];
  if (calls.some((call) => call.program && procedureLessonsOf(call).length === 0)) return [];

  const vocabulary = [
    ...vocabularyOf(turn),
    ...turn.primed.flatMap(({ kind, text }) => (kind === 'schema' ? text : [])),
    ...calls.flatMap((call) => stringsIn(specOf(call).inputSchema)),
  ];
  const request = new Request(session, turn, vocabulary);
  const isAlone = standsAlone(session, turn);
  const { steps, fills, parameters } = recipeOf(session, turn, calls, request, !isAlone);
  const text = textOfSteps(steps);
  if (text.length > LIMITS.procedureChars) return [];
  const asked = request.wording(text);
  const isWhole = isAlone && !asked.includes(GAP) && Object.keys(parameters).every((name) => hasSlot(asked, name));
  const learner = learnerOf(session, turn.actor);
  const example: Example = {
    asked,
    parameters,
    fills,
    under: isWhole ? digestOfInstructions(manifestOf(session).system) : undefined,
    by: privateScope(learner).key,
    sessionId: session.ref.id,
    at: turn.receivedAt,
  };
  const task = isAlone ? taskOfExample(example, text) : tasksOf(session, turn).own;
  if (!task) return [];

  const dependsOn = lessons.flatMap((lesson) => lesson.dependsOn ?? []);
  const shared = {
    ...fromTool(session, turn, last, { kind: 'procedure', text, dependsOn }),
    steps,
    examples: [example],
  };
  // A script's names and comments may hold anything, so it has no copies.
  if (steps.some(({ statement }) => statement?.language === 'javascript'))
    return [{ ...shared, scope: privateScope(learner), ref: `script ${digestOf(text)}`, tasks: [task] }];
  const own = { ...shared, scope: ownerScope(learner), tasks: [task], copyOf: idOf(shared) };
  return learner.subjectId === undefined ? [own, { ...shared, sharing: { ownCopy: idOf(own), vocabulary } }] : [own];
}

/** The ids of the procedure that the turn ran, as it was primed and in each copy that this person can recall. */
export function copiesOfRun(session: Session, turn: Turn): string[] {
  if (!turn.procedure) return [];
  const { id, recipe } = turn.procedure;
  const learner = learnerOf(session, turn.actor);
  const copy = {
    class: 'working',
    kind: 'procedure',
    text: textOfSteps(recipe.steps),
    source: { type: 'tool' },
  } as const;
  const scopes = learner.subjectId === undefined ? [ownerScope(learner), sharedScope(learner)] : [ownerScope(learner)];
  return [...new Set([id, ...scopes.map((scope) => idOf({ ...copy, scope }))])];
}
