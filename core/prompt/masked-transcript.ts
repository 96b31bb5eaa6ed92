// A session's prompt and transcript as masked providers are shown them.

import { PLACEHOLDER } from '../../privacy/dictionary.ts';
import { looksLikeJson } from '../../privacy/marks.ts';
import type { Entry, Masking } from '../../privacy/schema.ts';
import type { Passage } from '../../privacy/segments.ts';
import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import { manifestOf, type Session } from '../session/state.ts';
import type { ModelRequest, OfferedTool } from '../types/model.ts';
import { type Message, withoutOpaque } from '../types/transcript.ts';
import { rewriteDescribed } from './undeclared.ts';

export type Rewrite = (passage: Passage) => string;

/** The keywords of a schema whose strings are masked. Other strings are syntax or argument names, and must stay. */
const PROSE = new Set(['description', 'title', 'enum', 'const', 'default', 'examples']);

function rewriteSchema(node: Json, rewrite: Rewrite, isProse = false): Json {
  if (typeof node === 'string') return isProse ? rewrite({ text: node, escaped: false }) : node;
  if (Array.isArray(node)) return node.map((item) => rewriteSchema(item, rewrite, isProse));
  if (!isJsonObject(node)) return node;
  const members = Object.entries(node).map(([key, child]) => {
    if (key !== 'properties' || isProse || !isJsonObject(child)) {
      return [key, rewriteSchema(child, rewrite, isProse || PROSE.has(key))];
    }
    return [key, Object.fromEntries(Object.entries(child).map(([name, each]) => [name, rewriteSchema(each, rewrite)]))];
  });
  return Object.fromEntries(members);
}

type Prompt = Pick<ModelRequest, 'system' | 'tools'>;

const rewriteTool = ({ name, description, inputSchema }: OfferedTool, rewrite: Rewrite): OfferedTool => ({
  name,
  description: rewrite({ text: description, escaped: false }),
  inputSchema: rewriteSchema(inputSchema, rewrite) as JsonObject,
});

export function rewritePrompt({ system, tools }: Prompt, rewrite: Rewrite): Prompt {
  return {
    system: rewrite({ text: system, escaped: false }),
    tools: tools.map((tool) => rewriteTool(tool, rewrite)),
  };
}

/** The placeholders in a reply as a masked model wrote it. */
export function placeholdersIn({ masks }: Session, written: Message | undefined): Entry[] {
  const tokens = JSON.stringify(written?.role === 'assistant' ? written.parts : '').match(PLACEHOLDER) ?? [];
  return [...new Set(tokens)].flatMap((token) => masks.dictionary.entries.get(token) ?? []);
}

/** The placeholders in the last reply before the message at `index`. */
function placeholdersBefore(session: Session, index: number): Entry[] {
  const { messages, masks } = session;
  let at = index;
  while (at > 0 && messages[at]?.role !== 'assistant') at--;
  return placeholdersIn(session, masks.written.get(messages[at] as Message));
}

/** `answered` gives the placeholders of the reply that the message follows. */
export function rewriteMessage(
  session: Session,
  message: Message,
  rewrite: Rewrite,
  answered = (): Entry[] => [],
): Message {
  const { masks } = session;
  const written = masks.written.get(message);
  const base = written ?? message;
  const fromModel = written !== undefined;
  if (base.role === 'assistant') {
    // Reasoning cannot be masked, so only that of a masked attempt is sent again.
    const parts = (fromModel ? base.parts : withoutOpaque(base.parts)).map((part) => {
      if (part.type === 'text') return { ...part, text: rewrite({ text: part.text, escaped: false, fromModel }) };
      if (part.type === 'opaque') return part;
      return { ...part, arguments: rewrite({ text: part.arguments, escaped: true, fromModel }) };
    });
    return { ...base, parts };
  }
  if (base.role === 'user' && base.kind === 'tools')
    return { ...base, text: rewriteDescribed(base.text, (tool) => rewriteTool(tool, rewrite)) };
  return {
    ...base,
    text: rewrite(fromModel ? { text: base.text, escaped: true, fromModel } : passageOf(session, base, answered)),
  };
}

/** The passage for a message that no masked model wrote. */
export function passageOf(
  { masks, evidence }: Session,
  message: Message & { text: string },
  answered: () => Entry[],
): Passage {
  const { text } = message;
  const shown = masks.pages.get(message);
  const source = shown && evidence.get(shown.label)?.text;
  if (!shown || source === undefined) {
    const kind = message.role === 'user' ? message.kind : undefined;
    const objects = message.role === 'tool' ? message.isError : kind === 'correction';
    return {
      text,
      escaped: kind === 'memories' || kind === 'file' || masks.quoting.has(message),
      answers: objects ? answered() : undefined,
    };
  }
  return {
    text,
    escaped: looksLikeJson(source),
    page: { ...shown, source, marked: masks.marked.get(shown.label) ?? [] },
  };
}

const promptPassages = new WeakMap<Prompt['tools'], Passage[]>();

/** The prompt's unmasked passages. A manifest always gives the same objects, so that findings in them can be cached. */
function passagesOfPrompt(session: Session): Passage[] {
  if (session.masks.prompt) return [];
  const { system, offered: tools } = manifestOf(session);
  const passages = promptPassages.get(tools) ?? [];
  if (passages.length === 0) {
    rewritePrompt({ system, tools }, (passage) => String(passages.push(passage)));
    promptPassages.set(tools, passages);
  }
  return passages;
}

function rewriteUnmasked(session: Session, rewrite: Rewrite): Message[] {
  const first = session.masks.shown.length;
  return session.messages
    .slice(first)
    .map((message, index) =>
      rewriteMessage(session, message, rewrite, () => placeholdersBefore(session, first + index)),
    );
}

/** The texts that have yet to be masked, in the order by which a `Masking` numbers them. */
export function unmaskedPassages(session: Session): Passage[] {
  const passages = [...passagesOfPrompt(session)];
  rewriteUnmasked(session, (passage) => String(passages.push(passage)));
  return passages;
}

/** Gives a function that takes the passages in order, from the one numbered `first`, and splices the spans in. */
export function splicer(spans: Masking['spans'] = [], first = 0): Rewrite {
  let index = first;
  let next = 0;
  return ({ text }) => {
    let masked = '';
    let from = 0;
    for (let span = spans[next]; span?.[0] === index; span = spans[++next]) {
      masked += text.slice(from, span[1]) + span[3];
      from = span[2];
    }
    index += 1;
    return masked + text.slice(from);
  };
}

/**
 * Applies a recorded masking to the unmasked texts. Nothing is searched, so a reloaded session gives the same bytes.
 */
export function applyMasking(session: Session, masking: Masking): void {
  const { masks } = session;
  const { system, offered: tools, maskingNote } = manifestOf(session);
  const inPrompt = passagesOfPrompt(session).length;
  const touchesPrompt = (masking.spans?.[0]?.[0] ?? inPrompt) < inPrompt;
  const splice = splicer(masking.spans, touchesPrompt ? 0 : inPrompt);
  masks.dictionary.add(masking);
  if (!masks.prompt) {
    // Tools that need no masking stay the same array, because adapters cache their bytes by its identity.
    const prompt = touchesPrompt ? rewritePrompt({ system, tools }, splice) : { system, tools };
    masks.prompt = { tools: prompt.tools, system: `${prompt.system}\n\n${maskingNote}` };
  }
  for (const message of rewriteUnmasked(session, splice)) masks.shown.push(message);
}
