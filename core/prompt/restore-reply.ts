import { type Dictionary, mayHoldPlaceholder } from '../../privacy/dictionary.ts';
import { madeUpIn, restoreText, restoreValue } from '../../privacy/restore.ts';
import { UnsafeValue } from '../../privacy/sql.ts';
import { type Json, type JsonObject, jsonIn, parseJsonObject } from '../../values/json.ts';
import { markLongNumbers, quoteLongNumbers, stringifyMarked } from '../../values/numbers.ts';
import type { EventData } from '../events/index.ts';
import type { Manifest } from '../session/manifest.ts';
import type { Part } from '../types/transcript.ts';

export type RestoredReply = Pick<EventData<'agent.model_responded'>, 'parts' | 'written' | 'asText' | 'unrestored'>;
type Schemas = Pick<Manifest, 'offered' | 'outputSchema'>;

/** A masked model's reply with the real values in it, and a record of what it wrote. */
export function restoreReply(dictionary: Dictionary, schemas: Schemas, given: Part[]): RestoredReply {
  const asWritten = joinTexts(given).map(withoutMarkdownEscapes);
  const unrestored: NonNullable<RestoredReply['unrestored']> = [];
  const parts = asWritten.map((part, index) => {
    const text = plainText(part);
    if (!mayHoldPlaceholder(text)) return part;
    const madeUp = [...new Set(madeUpIn(dictionary, text))];
    try {
      if (madeUp.length === 0) return restorePart(dictionary, schemas, part);
    } catch (error) {
      if (!(error instanceof UnsafeValue)) throw error;
    }
    unrestored.push({ part: index, madeUp });
    return part;
  });
  const changed = parts.some((part, index) => contentOf(part) !== contentOf(asWritten[index] as Part));
  return { parts, ...(changed && { written: asWritten.map(contentOf) }), ...(unrestored.length > 0 && { unrestored }) };
}

const contentOf = (part: Part) => (part.type === 'text' ? part.text : part.type === 'call' ? part.arguments : '');

/** A placeholder may be spelt with JSON's escapes. Arguments that cannot be read are refused whatever they hold. */
function plainText(part: Part): string {
  if (part.type !== 'call') return contentOf(part);
  const args = parseJsonObject(quoteLongNumbers(part.arguments));
  return args.ok ? JSON.stringify(args.value) : '';
}

/** A provider may end one block of text, and start the next, in the middle of a placeholder. */
function joinTexts(parts: Part[]): Part[] {
  const joined: Part[] = [];
  for (const part of parts) {
    const last = joined.at(-1);
    if (part.type === 'text' && last?.type === 'text' && !last.opaque) {
      joined[joined.length - 1] = { ...part, text: last.text + part.text };
    } else joined.push(part);
  }
  return joined;
}

function withoutMarkdownEscapes(part: Part): Part {
  return part.type === 'text' ? { ...part, text: part.text.replace(/(?<=[A-Z])\\(?=_\d{3})/g, '') } : part;
}

function restorePart(dictionary: Dictionary, { offered, outputSchema }: Schemas, part: Part): Part {
  const restored = (value: Json, schema: JsonObject) => stringifyMarked(restoreValue(dictionary, value, schema));
  if (part.type === 'call') {
    const schema = offered.find(({ name }) => name === part.name)?.inputSchema ?? {};
    return { ...part, arguments: restored(JSON.parse(markLongNumbers(part.arguments)), schema) };
  }
  if (part.type === 'opaque') return part;
  const output = outputSchema && jsonIn(part.text);
  const text = output?.ok ? restored(output.value, outputSchema ?? {}) : restoreText(dictionary, part.text);
  return { ...part, text };
}
