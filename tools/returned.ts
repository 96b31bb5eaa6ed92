// What `run` returns, for values that JSON would show as `{}`.
import { LIMITS } from '../core/limits.ts';

const isLazy = (value: object): value is AsyncIterable<unknown> | Iterable<unknown> =>
  Symbol.asyncIterator in value || (Symbol.iterator in value && 'next' in value);

/** Throws an error that was returned, or an HTTP failure. Reads a response's body, and runs an iterator or a stream to its end. */
export async function contentOf(value: unknown, signal: AbortSignal): Promise<unknown> {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Error) throw value;
  if (isResponse(value)) {
    const text = await value.text();
    if (value.ok) return text;
    throw Object.assign(new Error(`HTTP ${value.status}. ${text}`), { status: value.status });
  }
  if (!isLazy(value)) return value;
  const items: unknown[] = [];
  let size = 0;
  for await (const item of value) {
    signal.throwIfAborted();
    size += item instanceof Uint8Array || typeof item === 'string' ? item.length + 1 : ITEM_CHARS;
    if (size > LIMITS.toolResultChars) throw new Error(`Its result is over ${LIMITS.toolResultChars} characters.`);
    items.push(await contentOf(item, signal));
  }
  const areBytes = items.length > 0 && items.every((item) => item instanceof Uint8Array);
  return areBytes ? Buffer.concat(items).toString() : items;
}

/** What any other item counts for, so that an iterator with no end is given up. */
const ITEM_CHARS = 16;

/** Each fetch library has a class of its own. */
function isResponse(value: object): value is Response {
  return Object.prototype.toString.call(value) === '[object Response]';
}
