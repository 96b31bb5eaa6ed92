// Some models write their reasoning into the reply's text, between `<think>` or `<thinking>` tags.

/** After a backtick, a tag is being talked about. */
const TAG = /(?<!`)<(\/?)think(?:ing)?>/;
const UNFINISHED_TAG = /`?(?:<\/?(?:t[a-z]{0,7})?)?$/;

/**
 * Whether a text may start inside its reasoning, as it does when a chat template has written the opening tag. With
 * `possible`, the text streams at once, so the reasoning is out before a closing tag reveals it. With `suspected`, or
 * `expected` because the model has done so before, the text is held back until that tag or its end.
 */
export type Unopened = 'impossible' | 'possible' | 'suspected' | 'expected';

/** One text of a reply, without its reasoning, as it streams in. */
export class VisibleText {
  text = '';
  /** It started inside its reasoning. */
  wasUnopened = false;
  readonly #onText: (delta: string) => void;
  readonly #unopened: Unopened;
  /** Text held back, which is reasoning if a closing tag follows. Null outside reasoning. */
  #held: string | null;
  #unfinished = '';
  #hasHadTag = false;

  constructor(onText: (delta: string) => void, unopened: Unopened) {
    this.#onText = onText;
    this.#unopened = unopened;
    this.#held = unopened === 'suspected' || unopened === 'expected' ? '' : null;
  }

  write(delta: string): void {
    let rest = this.#unfinished + delta;
    for (let tag = TAG.exec(rest); tag; tag = TAG.exec(rest)) {
      this.#take(rest.slice(0, tag.index));
      if (tag[1]) this.#close(tag[0]);
      else this.#held = (this.#held ?? '') + tag[0];
      this.#hasHadTag = true;
      rest = rest.slice(tag.index + tag[0].length);
    }
    const end = rest.search(UNFINISHED_TAG);
    this.#take(rest.slice(0, end));
    this.#unfinished = rest.slice(end);
  }

  /** A tag that is never closed is reasoning that was cut off if it starts the text, and otherwise just words. */
  end({ atLimit = false } = {}): void {
    const rest = (this.#held ?? '') + this.#unfinished;
    const isStillInside = atLimit && this.#unopened === 'expected' && !this.#hasHadTag;
    const isCutOff = isStillInside || (!this.text.trim() && /^\s*<think(?:ing)?>/.test(rest));
    this.#held = null;
    this.#unfinished = '';
    if (!isCutOff) this.#take(rest);
  }

  #close(tag: string): void {
    if (!this.#hasHadTag && this.#unopened !== 'impossible') {
      this.wasUnopened = true;
      this.text = '';
    } else if (this.#held === null) this.#take(tag);
    this.#held = null;
  }

  #take(piece: string): void {
    if (this.#held !== null) {
      this.#held += piece;
      return;
    }
    const shown = this.#hasHadTag && !this.text ? piece.trimStart() : piece;
    this.text += shown;
    if (shown) this.#onText(shown);
  }
}
