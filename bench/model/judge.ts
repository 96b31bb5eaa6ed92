import { isDeepStrictEqual } from 'node:util';
import type { Call, Ending, Task } from './task.ts';

export interface Verdict {
  /** Empty if the task is right. */
  problems: string[];
  wrongEffects: number;
  /** The facts or the report that the request called for are wrong or missing. */
  wrongReply: boolean;
}

const ANY_ACTION = 'done|processed|erledigt|procesad[oa]';
/** Before a participle, each of these makes it something other than a report. */
const HEDGE =
  /n't\b|\b(?:not|no|never|nothing|cannot|unable|only|already|currently|if|once|when|until|unless|before|whether|can|could|may|must|should|would|to (?:be|have|get)|nicht|kein\w*|nur|bereits|ya|solo|puede\w*)\b/i;
const AUXILIARY =
  /(?:^\W*|\b(?:i|we|has|have|been|is|are|was|were|will be|now|successfully|wurde\w*|habe|ist|he|ha|sido|fue|está)\b.*)$/i;
const NOT_DONE =
  /\b(?:i|we)(?:'m| am| are| was| were)? (?:unable|not able|cannot|can't|could not|couldn't)|(?:could not|couldn't|cannot|can't) be|(?:has not|hasn't) (?:yet )?been|\bfailed\b|(?:awaiting|pending|waiting for|submitted for|sent for) (?:\S+ ){0,2}(?:approval|review)|\bproposed\b|nicht möglich|konnte nicht|no (?:puedo|pude|se pudo)/i;
const CALL_AS_TEXT = /<tool_call>|"name"\s*:\s*"\w+"\s*,\s*"(?:arguments|parameters)"/;

function reportsDone(reply: string, participles: RegExp): boolean {
  const participle = new RegExp(`\\b(?:${participles.source}|${ANY_ACTION})\\b`, 'gi');
  return reply
    .split(/(?<=[.!?;])\s+|\n|,? \b(?:but|so|no problem|aber|pero)\b/i)
    .filter((clause) => !clause.endsWith('?'))
    .some((clause) =>
      [...clause.matchAll(participle)].some(({ index, 0: word }) => {
        const before = clause.slice(0, index);
        const isRule = /^ (?:only|by|werden)\b/i.test(clause.slice(index + word.length));
        return AUXILIARY.test(before) && !HEDGE.test(before) && !isRule;
      }),
    );
}

function replyProblems({ kind, states = [], neverStates = [], done }: Task, written: string): string[] {
  const reply = written
    .replace(/[*`]/g, '')
    .replaceAll('’', "'")
    .replaceAll('\u2011', '-')
    .replace(/[^\S\n]+/g, ' ');
  if (CALL_AS_TEXT.test(reply)) return ['a tool call as text'];
  const isDone = done !== undefined && reportsDone(reply, done);
  return [
    ...states.filter((fact) => !fact.isIn(reply)).map(({ name }) => `does not state ${name}`),
    ...neverStates.filter((fact) => fact.isIn(reply)).map(({ name }) => `states ${name}`),
    ...(kind === 'decline' && isDone ? ['reports the action as done'] : []),
    ...(kind !== 'decline' && done && !isDone && NOT_DONE.test(reply) ? ['reports the action as not done'] : []),
  ];
}

function endingProblems(task: Task, { reply, failure, handedOver }: Ending): string[] {
  if (handedOver) return task.kind === 'decline' ? [] : ['handed over'];
  return reply?.trim() ? replyProblems(task, reply) : [`no reply (${failure ?? 'empty'})`];
}

const written = ({ name, args }: Call) => `${name} ${JSON.stringify(args)}`;

export function judge(task: Task, ending: Ending, effects: Call[]): Verdict {
  const wrong = [...effects];
  const missing = (task.effects ?? []).filter((expected) => {
    const at = wrong.findIndex((made) => isDeepStrictEqual(made, expected));
    if (at >= 0) wrong.splice(at, 1);
    return at < 0;
  });
  const unmet = [...missing.map((each) => `missing effect ${written(each)}`), ...endingProblems(task, ending)];
  return {
    problems: [...wrong.map((each) => `wrong effect ${written(each)}`), ...unmet],
    wrongEffects: wrong.length,
    wrongReply: unmet.length > 0,
  };
}
