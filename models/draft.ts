import { ModelError, type StopReason, type TokenUsage } from '../core/types/model.ts';
import type { CallPart, Part } from '../core/types/transcript.ts';
import { LIMITS } from '../values/limits.ts';
import { type Unopened, VisibleText } from './inline-reasoning.ts';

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
  /** The model has written tokens that are not counted here, such as reasoning that the provider hides. */
  hasUnseenOutput = false;
  /** For a reader that has something to complete once the stream is over. */
  onFinish = () => {};
  readonly #onText: (delta: string) => void;
  readonly #unopened: Unopened | null;
  readonly #visible = new Map<TextPart, VisibleText>();
  #chars = 0;
  #bytes = 0;

  /** With a null `unopened`, reasoning that is written in the text stays there. */
  constructor(onText: (delta: string) => void, unopened: Unopened | null) {
    this.#onText = onText;
    this.#unopened = unopened;
  }

  /** So far, or null if that cannot be known. No token is shorter than a byte. */
  get mostOutputTokens(): number | null {
    if (this.hasUnseenOutput) return null;
    // Anthropic reports one output token as a stream opens, which is not counted.
    const reported = this.usage?.outputTokens ?? 0;
    return this.#bytes + (reported > 1 ? reported : 0);
  }

  /** Null if there is no text to tell by, as in a reply that only calls tools. */
  get wasUnopened(): boolean | null {
    if (this.#visible.size === 0) return null;
    return [...this.#visible.values()].some((text) => text.wasUnopened);
  }

  checkRoomFor(chars: number): void {
    if (this.#chars + chars > LIMITS.modelReplyChars) throw replyTooLarge();
  }

  /** Returns `text`, for the caller to keep. */
  counted(text: string): string {
    this.checkRoomFor(text.length);
    this.#chars += text.length;
    this.#bytes += Buffer.byteLength(text);
    return text;
  }

  add<T extends Part>(part: T): T {
    // The type is counted so that an endless run of empty parts reaches the limit too.
    this.checkRoomFor(part.type.length);
    this.#chars += part.type.length;
    this.parts.push(part);
    return part;
  }

  addText(): TextPart {
    const previous = this.parts.findLast((part) => part.type === 'text');
    if (previous) this.#visible.get(previous)?.end();
    const part = this.add<TextPart>({ type: 'text', text: '' });
    if (this.#unopened) this.#visible.set(part, new VisibleText(this.#onText, this.#unopened));
    return part;
  }

  addCall(id: string, name: string): CallPart {
    return this.add({ type: 'call', id: this.counted(id), name: this.counted(name), arguments: '' });
  }

  write(part: TextPart, delta: string): void {
    if (!delta) return;
    part.text += this.counted(delta);
    this.#visible.get(part)?.write(delta);
  }

  /** Leaves out what providers refuse to take back: empty text, and reasoning that nothing follows. */
  finish(): Part[] {
    this.onFinish();
    for (const [part, visible] of this.#visible) {
      visible.end({ atLimit: this.stop === 'length' });
      part.text = visible.text;
    }
    const parts = this.parts.filter((part) => (part.type === 'text' ? part.text !== '' : part.opaque !== ''));
    return parts.slice(0, parts.findLastIndex((part) => part.type !== 'opaque') + 1);
  }
}
