// The code that runs inside an isolate, before its script. It is sent there as text, so it can use nothing from outside.
import type { Progress, Setup, Stretch } from './protocol.ts';

export function runtime(
  { names, seed, fields }: Setup,
  maxChars: number,
  script: (dropped: (value: unknown) => void) => Promise<unknown>,
) {
  const { parse, stringify } = JSON;
  const queue: Progress['calls'] = [];
  const waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  let made = 0;
  let now = 0;
  let logs = '';
  let isStarted = false;
  let end: { value?: unknown; error?: string } = { error: 'It waits for a promise that nothing settles.' };

  /** JSON that loses nothing in silence. */
  const jsonOf = (whole: unknown, isArguments = false): string | undefined =>
    stringify(whole, (key, value) => {
      if (value instanceof Promise) throw new TypeError('A promise was used as a value. Await it, or use Promise.all.');
      if (typeof value === 'number' && !Number.isFinite(value)) {
        if (isArguments) throw new TypeError(`The argument ${key} is ${value}.`);
        return String(value);
      }
      if (typeof value === 'bigint' || value instanceof Error) return String(value);
      if (value instanceof Map) return Object.fromEntries(value);
      if (value instanceof Set) return [...value];
      return value === undefined && key !== '' && !isArguments ? null : value;
    });

  // Reading a field of a call that was not awaited would otherwise give undefined, and a wrong result.
  const notAwaited = (): never => {
    throw new TypeError('A tool gives a promise. Await it, or use Promise.all.');
  };
  const unawaited = new Proxy(Promise.prototype, {
    get: (prototype, key, promise) =>
      key in prototype || (typeof key === 'symbol' && key !== Symbol.iterator)
        ? Reflect.get(prototype, key, promise)
        : notAwaited(),
  });
  const { keys } = Object;
  Object.keys = (value: object) => (Object.getPrototypeOf(value) === unawaited ? notAwaited() : keys(value));
  // The same goes for a field of an id, which the script took for the record.
  const listed = new Set<string>();
  for (const field of fields.filter((each) => !(each in String.prototype)))
    Object.defineProperty(String.prototype, field, {
      get() {
        if (listed.has(String(this))) throw new TypeError(`An id has no field ${field}. Get each id's record first.`);
      },
    });
  function resultOf(text: string): unknown {
    const result: unknown = parse(text);
    for (const item of Array.isArray(result) ? result : []) if (typeof item === 'string') listed.add(item);
    return result;
  }
  const functionOf =
    (name: string) =>
    (...given: unknown[]) => {
      queue.push({ name, given: jsonOf(given, true) ?? '[]' });
      const promise = new Promise((resolve, reject) => waiting.set(made++, { resolve, reject }));
      Object.defineProperty(promise, 'unawaited', { enumerable: true, get: notAwaited });
      return Object.setPrototypeOf(promise, unawaited);
    };
  const tools = Object.fromEntries(names.map((name) => [name, functionOf(name)]));

  const log = (...values: unknown[]) => {
    if (logs.length <= maxChars)
      logs += `${values.map((each) => (typeof each === 'string' ? each : jsonOf(each))).join(' ')}\n`;
  };
  const console = { log, info: log, warn: log, error: log, table: log, debug: log };
  for (const name of names) if (!(name in globalThis)) Reflect.set(globalThis, name, tools[name]);

  const SystemDate = Date;
  const RecordedDate = new Proxy(SystemDate, {
    construct: (_, given, made) => Reflect.construct(SystemDate, given.length > 0 ? given : [now], made),
    apply: () => new SystemDate(now).toString(),
  });
  SystemDate.now = () => now;
  SystemDate.prototype.constructor = RecordedDate;
  Object.assign(globalThis, { tools, console, Date: RecordedDate, performance: { now: () => now } });
  // These would show when memory is collected, which differs from run to run.
  for (const name of ['WeakRef', 'FinalizationRegistry']) Reflect.deleteProperty(globalThis, name);

  // QuickJS has no locales. It would ignore these arguments, and so group, sort or show the wrong thing.
  for (const name of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString'] as const) {
    const plain: (this: Date) => string = SystemDate.prototype[name];
    SystemDate.prototype[name] = function (this: Date, locale?: unknown, options?: unknown) {
      if (options === undefined && /^(undefined|default|en|en-US)$/.test(String(locale))) return plain.call(this);
      throw new TypeError(`${name} has no locales or options here. Use toISOString, or getMonth and the like.`);
    };
  }
  Number.prototype.toLocaleString = function (this: number, _?: unknown, options: Intl.NumberFormatOptions = {}) {
    if (options.style === 'percent') throw new TypeError('toLocaleString has no percent style here. Use toFixed.');
    return String(this);
  };
  String.prototype.localeCompare = function (
    this: string,
    other: string,
    _?: unknown,
    options: Intl.CollatorOptions = {},
  ) {
    const keyOf = (text: string) => {
      const folded = text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
      return options.numeric ? folded.replace(/\d+/g, (digits) => digits.padStart(30, '0')) : folded;
    };
    const order = (one: string, another: string) => Number(one > another) - Number(one < another);
    const [one, another] = [String(this), String(other)];
    return order(keyOf(one), keyOf(another)) || (options.sensitivity === 'base' ? 0 : order(one, another));
  };

  // The generator is sfc32.
  let [a = 0, b = 0, c = 0, d = 0] = seed;
  Math.random = () => {
    const next = (a + b + d) | 0;
    [a, b, c, d] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + next) | 0, (d + 1) | 0];
    return (next >>> 0) / 2 ** 32;
  };

  function describe(error: unknown): string {
    if (!(error instanceof Error)) return typeof error === 'string' ? error : String(jsonOf(error));
    const line = /script\.js:(\d+)/.exec(error.stack ?? '')?.[1];
    return `${error.name === 'Error' ? error.message : error}${line ? ` (at or after line ${line})` : ''}`;
  }

  let unhandled: string | undefined;
  function dropped(value: unknown): void {
    for (const each of Array.isArray(value) ? value : [value])
      if (each instanceof Promise)
        each.catch((error) => {
          unhandled ??= `In a part that it did not await: ${describe(error)}`;
        });
  }
  const { forEach } = Array.prototype;
  Array.prototype.forEach = function (visit, self) {
    forEach.call(this, (each, index, all) => dropped(visit.call(self, each, index, all)));
  };

  function ending(): NonNullable<Progress['end']> {
    try {
      const value = jsonOf(end.value);
      if ((value?.length ?? 0) + logs.length <= maxChars) return { value, error: end.error ?? unhandled, logs };
      return { error: `It gave more than ${maxChars} characters. Return a summary.`, logs: '' };
    } catch (error) {
      return { error: describe(error), logs };
    }
  }

  return {
    /** The host runs the jobs that this leaves, and then calls `take`. */
    give(json: string): void {
      const stretch: Stretch = parse(json);
      now = stretch.now;
      for (const { number, ok, text } of stretch.answers) {
        const call = waiting.get(number);
        waiting.delete(number);
        if (ok) call?.resolve(resultOf(text));
        else call?.reject(new Error(text));
      }
      if (isStarted) return;
      isStarted = true;
      script(dropped).then(
        (value) => {
          end = { value };
        },
        (error) => {
          end = { error: describe(error) };
        },
      );
    },
    take(most: number): string {
      const calls = queue.splice(0, most);
      return stringify({ calls, hasMore: queue.length > 0, end: waiting.size === 0 ? ending() : undefined });
    },
  };
}
