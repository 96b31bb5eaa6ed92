import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { canonical } from '../../values/digest.ts';
import { isJsonObject, type Json, resultValue, toJson } from '../../values/json.ts';
import { markedNumber, stringifyMarked, unmarkLongNumbers } from '../../values/numbers.ts';
import type { Redact } from '../secrets.ts';

/** What a call returned. Throws the server's text if the tool reports a failure. */
export function unwrapResult(
  { content, structuredContent: structured, isError }: CallToolResult,
  redact: Redact,
): unknown {
  const text = content.map(textOf).join('\n');
  const structuredContent = withoutBinary(structured, content);
  const json = structuredContent === undefined ? '' : stringifyMarked(structuredContent);
  if (isError) throw new Error(redact(text || json || 'The tool failed and gave no reason'));
  if (structuredContent === undefined) return text;
  const repeats = new Set([structured, structuredContent].flatMap((each) => partsOf(toJson(each))));
  const isNew = (said: string) =>
    said.trim() !== '' && [said, resultValue(said)].every((value) => !repeats.has(canonical([value])));
  return withDigits(withText(structuredContent, content.map(textOf).filter(isNew).join('\n')));
}

/** What a server may repeat as a block of text: the whole, a member, or each item of a list in one. */
function partsOf(value: Json, depth = 3): string[] {
  const children = depth > 0 && typeof value === 'object' && value !== null ? Object.values(value) : [];
  return [canonical([value]), ...children.flatMap((child) => partsOf(child, depth - 1))];
}

/** Adds text to a structured result. An object's members stay at the top, where rules and hooks look for them. */
function withText(structured: unknown, text: string): unknown {
  if (!text) return structured;
  const members = isJsonObject(structured) ? structured : { result: structured };
  let key = 'text';
  while (key in members) key = `_${key}`;
  return { [key]: text, ...members };
}

/** The config's hooks get a long number as a string of its digits. The result's text has it as the server wrote it. */
function withDigits(marked: unknown): unknown {
  const json = JSON.stringify(marked);
  if (unmarkLongNumbers(json) === json) return marked;
  const value = JSON.parse(json, (_, child) => markedNumber(child) ?? child);
  return typeof value === 'object' ? Object.defineProperty(value, 'toJSON', { value: () => marked }) : value;
}

function textOf(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return binaryNote(block.mimeType, block.data);
    case 'resource':
      return 'text' in block.resource ? block.resource.text : binaryNote(block.resource.mimeType, block.resource.blob);
    case 'resource_link':
      return `[link to ${block.name}: ${block.uri}]`;
  }
}

/** Servers repeat their images in the structured result, as whole blocks or as bare base64. */
function withoutBinary(structured: unknown, content: ContentBlock[]): unknown {
  if (structured === undefined) return undefined;
  const notes = new Map<unknown, string>(
    content.flatMap((block) => {
      const base64 = base64In(block);
      return base64 ? [[base64, textOf(block)]] : [];
    }),
  );
  const text = JSON.stringify(structured, (_, value) => {
    const isBlock = ['image', 'audio'].includes(value?.type) && typeof value.data === 'string';
    return isBlock ? textOf(value) : (notes.get(value) ?? value);
  });
  return JSON.parse(text);
}

function base64In(block: ContentBlock): string | undefined {
  if (block.type === 'resource') return 'blob' in block.resource ? block.resource.blob : undefined;
  return 'data' in block ? block.data : undefined;
}

function binaryNote(mimeType: string | undefined, base64: string): string {
  return `[${mimeType ?? 'binary data'}, ${Buffer.byteLength(base64, 'base64')} bytes, not shown]`;
}
