// When a memory was said, and which of two is the later word.
import type { PrimedMemory } from '../core/types/memory.ts';
import { type Moment, momentOf } from '../core/types/moment.ts';
import type { Memory } from './engine.ts';
import { tellingTermsOf } from './terms.ts';

const DAY_MS = 86_400_000;

/**
 * Undefined for what has no time worth telling: a tool's lesson, a text that gives its own `at`, and one that the team
 * keeps up to date under a `ref`.
 */
function timeOf({ kind, source, ref, at, saidAt, writtenAt }: Memory): string | undefined {
  const isStatement = (kind === 'fact' || kind === 'correction') && source.type !== 'tool';
  const isKeptUp = source.type === 'api' && ref !== undefined;
  return isStatement && !isKeptUp && at === undefined ? (saidAt ?? writtenAt) : undefined;
}

const dayOf = ({ local }: Moment) => Date.parse(local.split(' ')[1] ?? '') / DAY_MS;

/** A small model does not subtract dates, so it is told too how many days of the zone's calendar have passed. */
export function saidOf(memory: Memory, now: Moment): PrimedMemory['said'] {
  const time = timeOf(memory);
  if (time === undefined) return undefined;
  const then = momentOf(new Date(time), now.timeZone);
  return { local: then.local, daysAgo: Math.max(0, dayOf(now) - dayOf(then)) };
}

/**
 * Puts before each chosen memory the latest of `recalled` that has most of its words, so that a limit does not leave
 * the model with only the outdated one. Whether the two disagree takes understanding, so neither is dropped.
 */
export function withLatest(chosen: Memory[], recalled: Memory[]): Memory[] {
  const statements = recalled
    .flatMap((memory) => {
      const time = timeOf(memory);
      return time === undefined ? [] : { memory, time, terms: tellingTermsOf(memory.text) };
    })
    .sort((one, other) => other.time.localeCompare(one.time));
  const latestLike = (memory: Memory) => {
    const own = statements.find((each) => each.memory === memory);
    const isLike = ({ terms }: (typeof statements)[number]) =>
      2 * [...terms].filter((term) => own?.terms.has(term)).length >= Math.min(terms.size, own?.terms.size ?? 0);
    return own && statements.find((each) => each.time > own.time && isLike(each))?.memory;
  };
  return [...new Set(chosen.flatMap((memory) => [latestLike(memory) ?? memory, memory]))];
}
