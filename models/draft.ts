import { LIMITS } from '../core/limits.ts';
import { ModelError, type StopReason, type TokenUsage } from '../core/model.ts';
import type { CallPart, Part } from '../core/transcript.ts';

export type TextPart = Extract<Part, { type: 'text' }>;

export function replyTooLarge(): ModelError {
  return new ModelError('reply_too_large', `The reply passed the limit of ${LIMITS.modelReplyChars} characters.`);
}

/** A reply while it streams in. Whatever it keeps counts towards the size limit. */
export class Draft {
  readonly parts: Part[] = [];
  /** Null until the provider has said that the reply is over. */
  stop: StopReason | null = null;
  version: string | null = null;
  usage: TokenUsage | null = null;
  readonly #onText: (delta: string) => void;
  #chars = 0;

  constructor(onText: (delta: string) => void) {
    this.#onText = onText;
  }

  checkRoomFor(chars: number): void {
    if (this.#chars + chars > LIMITS.modelReplyChars) throw replyTooLarge();
  }

  /** Returns `text`, for the caller to keep. */
  counted(text: string): string {
    this.checkRoomFor(text.length);
    this.#chars += text.length;
    return text;
  }

  add<T extends Part>(part: T): T {
    // The type is counted so that an endless run of empty parts reaches the limit too.
    this.counted(part.type);
    this.parts.push(part);
    return part;
  }

  addText(): TextPart {
    return this.add({ type: 'text', text: '' });
  }

  addCall(id: string, name: string): CallPart {
    return this.add({ type: 'call', id: this.counted(id), name: this.counted(name), arguments: '' });
  }

  write(part: TextPart, delta: string): void {
    if (!delta) return;
    part.text += this.counted(delta);
    this.#onText(delta);
  }

  /** Leaves out what providers refuse to take back: empty text, and reasoning that nothing follows. */
  finishedParts(): Part[] {
    const parts = this.parts.filter((part) => (part.type === 'text' ? part.text !== '' : part.opaque !== ''));
    return parts.slice(0, parts.findLastIndex((part) => part.type !== 'opaque') + 1);
  }
}
