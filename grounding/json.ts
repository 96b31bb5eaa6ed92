import { matchAt } from './characters.ts';

/** The strings, numbers and booleans in a JSON value, one to a line and without their keys. */
export function textOfJson(value: unknown): string {
  const lines: string[] = [];
  const pending = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (next === null || next === undefined) continue;
    if (typeof next === 'object') for (const child of Object.values(next).reverse()) pending.push(child);
    else lines.push(String(next));
  }
  return lines.join('\n');
}

/** A piece of a source. A `literal` is a JSON value that is not a string, as written. */
export type Piece =
  | { type: 'key' | 'text' | 'literal'; text: string; key: string; inCents: boolean; record?: Fields }
  | { type: 'length'; length: number };

/** What an object says of all its values. It is complete only once the whole source has been read. */
export interface Fields {
  parent?: Fields;
  /** Its short texts, by key. */
  labels: [key: string, text: string][];
  unit?: string;
}

const MAX_LABEL = 24;

interface Container extends Fields {
  isArray: boolean;
  key: string;
  inCents: boolean;
  values: number;
  objects: number;
}

/** Tools often return JSON as a string inside JSON. */
const MAX_ENCODINGS = 3;
const CENTS_KEY = /(?:^|[^a-zA-Z])(?:[cC]ents|CENTS|pence|minor_?[uU]nits)(?![a-z])|[a-z](?:Cents|Pence|MinorUnits)/;
const TOKEN = /["[\]{}]|[^\s"[\]{},:]+/g;
const STRING_END = /\\[\s\S]|"/g;
const COLON = /\s*:/y;

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** An object is taken on its opening alone, so that a result that was cut short is still read as JSON. */
function isJson(text: string): boolean {
  return /^\s*(?:\[\s*)?\{\s*"/.test(text) || (/^\s*(?:\[\s*[-\d"[\]{tfn]|")/.test(text) && parse(text) !== undefined);
}

function stringAt(source: string, start: number): [text: string, end: number] {
  let close = matchAt(STRING_END, source, start);
  while (close && close[0] !== '"') close = matchAt(STRING_END, source, close.index + 2);
  const raw = source.slice(start, close?.index);
  return [raw.includes('\\') ? String(parse(`"${raw}"`) ?? raw) : raw, start + raw.length + 1];
}

/** Walks the text itself, because `JSON.parse` would round long numbers. */
export function* piecesOf(source: string, encodings = 0): Generator<Piece> {
  let next = 0;
  if (encodings < MAX_ENCODINGS && isJson(source)) {
    const open: Container[] = [];
    let key = '';
    do {
      const token = matchAt(TOKEN, source, next);
      if (!token) return;
      let text = token[0];
      next = token.index + text.length;
      if (text === ']' || text === '}') {
        const closed = open.pop();
        // An object that holds only objects is a collection keyed by id.
        if (closed && (closed.isArray || closed.objects === closed.values)) {
          yield { type: 'length', length: closed.values };
        }
        continue;
      }
      const parent = open.at(-1);
      if (parent?.isArray) key = parent.key;
      if (token[0] === '"') [text, next] = stringAt(source, next);
      if (token[0] === '"' && matchAt(COLON, source, next)) {
        key = text;
        yield { type: 'key', text, key: '', inCents: false };
        key = key.slice(-64);
        continue;
      }
      const inCents = Boolean(parent?.inCents) || CENTS_KEY.test(key);
      if (parent) parent.values++;
      if (parent && token[0] === '{') parent.objects++;
      if (token[0] === '[' || token[0] === '{')
        open.push({ isArray: text === '[', key, inCents, values: 0, objects: 0, parent, labels: [] });
      else if (token[0] !== '"') yield { type: 'literal', text, key, inCents, record: parent };
      else if (/^\s*[[{]/.test(text)) yield* piecesOf(text, encodings + 1);
      else {
        if (parent && text.length <= MAX_LABEL) parent.labels.push([key, text]);
        if (parent && /^(?:units?|uom)$/i.test(key)) parent.unit = text;
        yield { type: 'text', text, key, inCents, record: parent };
      }
    } while (open.length > 0);
  }
  if (next < source.length) yield { type: 'text', text: source.slice(next), key: '', inCents: false };
}
