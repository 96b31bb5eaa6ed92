// What a write, a correction or a retraction makes of a memory.

import { heldIn } from '../privacy/lasting-text.ts';
import { MEMORY_LIMITS, type MemoryVersion, memoryClass, type WriteOutcome } from '../resources/memory.ts';
import { canonical, digestOf } from '../values/digest.ts';
import type { Cause, Memory, MemoryItem } from './engine.ts';
import { joinExamples, runnableAs } from './procedures/examples.ts';
import { saysSomething, wordingOf } from './terms.ts';

/** A memory's next state, and the version that this adds to its history. */
export type Revision = [memory: Memory, ended?: MemoryVersion];

const REJECTIONS_KEPT = 20;

const isExplicit = ({ source }: MemoryItem) => source.type === 'api';
export const isPerson = ({ source }: Cause) => source.type !== 'harness' && source.type !== 'tool';

/** Learned prose is the same in any case, spacing and articles. In a procedure or a schema, each character may matter. */
function essenceOf(item: MemoryItem, text = item.text): string {
  return item.kind === 'procedure' || item.kind === 'schema' ? text : wordingOf(text);
}

export function idOf(item: MemoryItem): string {
  const { scope, ref, kind, text, thread, speaker, at } = item;
  const key = ref ?? [kind, isExplicit(item) ? [text] : essenceOf(item), thread, speaker, at];
  return `mem_${digestOf([scope.key, scope.subjectId, scope.actorId, key]).slice(0, 24)}`;
}

export function isSalient(item: MemoryItem): boolean {
  const deliberate = isExplicit(item) || item.ref !== undefined || item.class === 'canonical';
  return deliberate || (item.kind !== 'fact' && item.kind !== 'friction') || saysSomething(item.text);
}

let lastPosition = 0;

function nextPosition(): number {
  lastPosition = Math.max(lastPosition + 1, Date.now() * 1000);
  return lastPosition;
}

function setOf(...lists: (string[] | undefined)[]): string[] | undefined {
  const all = [...new Set(lists.flatMap((list) => list ?? []))];
  return all.length > 0 ? all : undefined;
}

function latestTasks(tasks: string[] | undefined): string[] | undefined {
  let chars = 0;
  return tasks
    ?.slice(-MEMORY_LIMITS.tasks)
    .reverse()
    .filter((task) => {
      chars += task.length;
      return chars <= MEMORY_LIMITS.taskChars;
    })
    .reverse();
}

/** All of a memory that a model or a remote service may be shown. */
export const wordsShownOf = ({ text, outline, speaker, at, tasks = [], examples = [] }: MemoryItem) => [
  text,
  outline,
  speaker,
  at,
  ...tasks,
  ...examples.map(({ asked }) => asked),
];

const privateOfBoth = (one: Pick<MemoryItem, 'private'>, other: typeof one) => [
  ...(one.private ?? []),
  ...(other.private ?? []),
];

function fieldsOf(item: MemoryItem) {
  const { scope, class: itsClass, kind, text, outline, source, ref, thread, speaker, at, saidAt } = item;
  const tasks = latestTasks(setOf(item.tasks));
  return {
    scope,
    class: itsClass,
    kind,
    text,
    outline,
    source,
    ref,
    thread,
    speaker,
    at,
    saidAt,
    tasks,
    steps: item.steps,
    examples: item.examples,
    copies: item.copies,
    private: heldIn(wordsShownOf({ ...item, tasks }), item.private),
    planes: setOf(item.planes)?.sort(),
    provides: setOf(item.provides)?.sort(),
    dependsOn: setOf(item.dependsOn)?.sort(),
  };
}

/** Whether they differ in no more than who wrote them, and when. */
export function isSame(one: Memory, other: Memory): boolean {
  const contentOf = (memory: Memory) => canonical({ ...fieldsOf(memory), source: null, status: memory.status });
  return contentOf(one) === contentOf(other);
}

/** The history entry for the version that ends. A retracted version is in the history already. */
function ending(memory: Memory, endedAs: MemoryVersion['endedAs'], cause: Cause): MemoryVersion | undefined {
  if (memory.status !== 'active') return undefined;
  const { text, source, writtenAt } = memory;
  const endedAt = new Date().toISOString();
  return { text, source, writtenAt, endedAt, endedAs, endedBy: cause.source, reason: cause.reason };
}

const rejectionOf = (item: MemoryItem) => digestOf(essenceOf(item)).slice(0, 16);

/** Whether a person has corrected or retracted the item's text in this memory. */
export const rejects = (memory: Memory | undefined, item: MemoryItem): boolean =>
  memory?.rejected?.includes(rejectionOf(item)) ?? false;

function rejecting(memory: Memory, cause: Cause): string[] | undefined {
  return isPerson(cause) ? setOf(memory.rejected, [rejectionOf(memory)])?.slice(-REJECTIONS_KEPT) : memory.rejected;
}

/** The fields of a memory whose text is new: it starts with no usage and no links. */
function renewed() {
  return { status: 'active', writtenAt: new Date().toISOString(), usage: undefined, links: undefined } as const;
}

export function written(id: string, before: Memory | undefined, item: MemoryItem): [WriteOutcome, Revision?] {
  if (!before) return ['stored', [{ id, ...fieldsOf(item), ...renewed(), position: nextPosition() }]];
  const explicit = isExplicit(item);
  if (!explicit && rejects(before, item)) return ['unchanged'];

  const tasks = item.kind === 'procedure' ? setOf(before.tasks, item.tasks) : item.tasks;
  const duplicate = explicit ? before.text === item.text : essenceOf(item, before.text) === essenceOf(item);
  // The planes are joined, so that learning a memory again with fewer planes does not show it to more readers.
  const planes = !explicit && (duplicate || before.tasks) ? setOf(before.planes, item.planes) : item.planes;
  const values = privateOfBoth(before, item);
  const examples = duplicate ? joinExamples(before.examples, item.examples) : item.examples;
  const next = { ...before, ...fieldsOf({ ...item, tasks, examples, planes, private: values }) };
  if (before.status !== 'active') return ['stored', [{ ...next, ...renewed() }]];
  if (!duplicate) return ['superseded', [{ ...next, ...renewed() }, ending(before, 'superseded', item)]];

  const rank = ({ class: itsClass }: MemoryItem) => memoryClass.options.indexOf(itsClass);
  if (!explicit && rank(before) <= rank(item)) {
    Object.assign(next, { class: before.class, source: before.source, text: before.text });
    next.private = heldIn(wordsShownOf(next), values);
  }
  if (before.saidAt && !(next.saidAt && next.saidAt > before.saidAt)) next.saidAt = before.saidAt;
  if (isSame(before, next)) return ['unchanged'];
  return ['merged', [next, next.text === before.text ? undefined : ending(before, 'merged', item)]];
}

export function corrected(
  memory: Memory,
  change: Cause & Pick<MemoryItem, 'text' | 'private' | 'provides' | 'dependsOn'>,
): Revision {
  const { text, source, provides = memory.provides, dependsOn = memory.dependsOn } = change;
  const { outline, saidAt } = text === memory.text ? memory : {};
  const item = {
    ...memory,
    ...runnableAs(memory, text),
    text,
    outline,
    saidAt,
    source,
    provides,
    dependsOn,
    private: privateOfBoth(memory, change),
  };
  const next = { ...memory, ...fieldsOf(item), ...renewed() };
  if (isSame(memory, next)) return [memory];
  const rejected = rejecting(memory, change)?.filter((digest) => digest !== rejectionOf(next));
  return [{ ...next, rejected }, ending(memory, 'superseded', change)];
}

export function retracted(memory: Memory, cause: Cause): Revision {
  const next = { ...memory, status: 'retracted', links: undefined, rejected: rejecting(memory, cause) } as const;
  return [next, ending(memory, 'retracted', cause)];
}
