// What `run` returns, for values that JSON would show as `{}`.
import { types } from 'node:util';
import { isLazy } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { messageOf } from '../values/text.ts';

/** Throws an error that was returned, bare or as `{ error }`, or an HTTP failure. Reads a response's body, and runs an iterator or a stream to its end. */
export async function contentOf(value: unknown, signal: AbortSignal): Promise<unknown> {
  if (typeof value !== 'object' || value === null) return value;
  for (const each of [value, Reflect.get(value, 'error')])
    if (each instanceof Error || types.isNativeError(each)) throw each;
  if (value instanceof Blob) return value.text();
  if (isResponse(value)) {
    const text = await value.text();
    if (value.ok) return text;
    throw Object.assign(new Error(`HTTP ${value.status}. ${text}`), { status: value.status });
  }
  if (!isLazy(value)) return value;
  const items: unknown[] = [];
  let size = 0;
  try {
    for await (const item of value) {
      signal.throwIfAborted();
      size += item instanceof Uint8Array || typeof item === 'string' ? item.length + 1 : ITEM_CHARS;
      if (size > LIMITS.toolResultChars) throw new Error(`Its result is over ${LIMITS.toolResultChars} characters.`);
      items.push(await contentOf(item, signal));
    }
  } catch (error) {
    // Once an item has come, something has happened, so the error is wrapped and cannot count as a refusal.
    throw items.length > 0 ? new Error(messageOf(error), { cause: error }) : error;
  }
  const areBytes = items.length > 0 && items.every((item) => item instanceof Uint8Array);
  return areBytes ? Buffer.concat(items).toString() : items;
}

/** The size assumed for an item that is neither text nor bytes, so that an endless iterator reaches the limit. */
const ITEM_CHARS = 16;

/** Each fetch library has a class of its own. */
function isResponse(value: object): value is Response {
  return Object.prototype.toString.call(value) === '[object Response]';
}
