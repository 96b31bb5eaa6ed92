import { matchAt } from './matches.ts';

/** A string with its quotes, or a number. */
export interface Scalar {
  start: number;
  end: number;
  /** The key that it is under, through any arrays. */
  key: string;
}

const NUMBER = /[\d.eE+-]+/y;
const LONGEST_KEY = 64;

function* walk(json: string): Generator<Scalar> {
  const outerKeys: string[] = [];
  let key = '';
  let lastString = 0;
  for (let at = 0; at < json.length; at++) {
    const character = json[at] ?? '';
    const start = at;
    if (character === '"') {
      for (at++; json[at] !== '"'; at++) if (json[at] === '\\') at++;
      lastString = start;
      yield { start, end: at + 1, key };
    } else if (character === '-' || (character >= '0' && character <= '9')) {
      at += (matchAt(json, at, NUMBER)?.[0].length ?? 1) - 1;
      yield { start, end: at + 1, key };
    } else if (character === ':') key = json.slice(lastString, Math.min(at, lastString + LONGEST_KEY));
    else if (character === '{') outerKeys.push(key);
    else if (character === '}') key = outerKeys.pop() ?? '';
  }
}

/** The scalars of a JSON object, array or string, keys included, in order. Nothing for any other text. */
export function scalarsOf(text: string): Iterable<Scalar> | undefined {
  try {
    // Digits alone are more often what someone typed than a JSON number.
    return typeof JSON.parse(text) === 'number' ? undefined : walk(text);
  } catch {
    return undefined;
  }
}
