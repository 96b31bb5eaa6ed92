import { Dictionary } from '../../privacy/dictionary.ts';
import type { Finding } from '../../privacy/finding.ts';
import { markedIn } from '../../privacy/marks.ts';
import type { Mark } from '../../privacy/schema.ts';
import type { ModelRequest } from '../types/model.ts';
import type { Message } from '../types/transcript.ts';
import type { Call } from './call.ts';
import type { Session } from './state.ts';

/** What the anonymization proxy knows of a session. */
export interface Masks {
  dictionary: Dictionary;
  /** The prompt, and the leading messages of the transcript, as masked providers are shown them. */
  prompt: Pick<ModelRequest, 'system' | 'tools'> | null;
  shown: Message[];
  /** Maps a message to its text as a masked model wrote it, with placeholders. */
  written: WeakMap<Message, Message>;
  /** The part of a piece of evidence that a message shows, and where in the message. */
  pages: WeakMap<Message, { label: string; start: number; end: number; at: number }>;
  /** Inputs that are JSON from another system. */
  quoting: WeakSet<Message>;
  /** By label: where a result has marked fields. */
  marked: Map<string, Finding[]>;
  /** The short private values in a child's task, until that is in the transcript. */
  inTask?: Finding[];
}

export function newMasks(): Masks {
  const dictionary = new Dictionary();
  return {
    dictionary,
    prompt: null,
    shown: [],
    written: new WeakMap(),
    pages: new WeakMap(),
    quoting: new WeakSet(),
    marked: new Map(),
  };
}

/** Marked values are masked from now on, wherever they occur. Gives their places in `text`. */
export function noteMarks({ masks: { dictionary } }: Session, marks: Mark[], text: string): Finding[] {
  const found = markedIn(text, marks);
  for (const each of [...marks, ...found]) if ('value' in each) dictionary.watch(each);
  return found;
}

/** Records which part of a piece of evidence a message shows. `message` must hold the text of `result`. */
export function notePage({ masks }: Session, message: Message & { text: string }, result: Call['result']): void {
  if (!result?.page) return;
  const at = message.text.lastIndexOf(result.text) + `[${result.page.label}] `.length;
  masks.pages.set(message, { ...result.page, at });
}

/** The transcript starts a new prefix: no provider has seen it, and thinking that was signed for the old one is void. */
export function startPrefix(session: Session, messages: Message[]): void {
  const { masks } = session;
  session.messages = messages.map((message) => {
    const [stripped, written] = [withoutThinking(message), masks.written.get(message)];
    if (written) masks.written.set(stripped, withoutThinking(written));
    return stripped;
  });
  masks.prompt = null;
  masks.shown = [];
  session.budget.lastCount = null;
}

export function withoutThinking(message: Message): Message {
  if (message.role !== 'assistant') return message;
  return { ...message, parts: message.parts.filter((part) => part.type !== 'opaque') };
}
