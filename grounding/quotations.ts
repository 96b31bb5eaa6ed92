import { ALPHANUMERIC, matchAt } from './characters.ts';

export interface Quotation {
  start: number;
  end: number;
  content: string;
}

const CLOSERS: Record<string, string> = {
  ...{ '"': '"”', '“': '”"', '”': '”', '„': '“”"', '«': '»', '»': '«' },
  ...{ '「': '」', '『': '』', '〝': '〞〟', '＂': '＂', '`': '`' },
};
/** A mark straight after a letter or digit opens nothing: it is the inches of `27" monitor`. */
const OPENER = new RegExp(`\`{3,}|(?<![${ALPHANUMERIC}])["”»]|[“„«「『〝＂\`]`, 'g');
const CLOSER_PATTERNS = new Map(Object.entries(CLOSERS).map(([mark, ends]) => [mark, new RegExp(`[${ends}\\n]`, 'g')]));

/** Quotations close on the line they open on. Fenced code holds none. */
export function* quotationsIn(text: string): Generator<Quotation> {
  // Remembering where a search failed keeps a line of unclosed marks linear.
  const unclosedUntil = new Map<string, number>();
  let next = 0;
  for (let open = matchAt(OPENER, text, 0); open; open = matchAt(OPENER, text, next)) {
    const { index: start, 0: mark } = open;
    next = start + mark.length;
    const closer = CLOSER_PATTERNS.get(mark);
    if (!closer) {
      const fenceEnd = text.indexOf('```', next);
      if (fenceEnd < 0) return;
      next = fenceEnd + 3;
    } else if (start >= (unclosedUntil.get(mark) ?? 0)) {
      const close = matchAt(closer, text, next);
      if (close && close[0] !== '\n') {
        yield { start, end: close.index + 1, content: text.slice(next, close.index) };
        next = close.index + 1;
      } else unclosedUntil.set(mark, close?.index ?? text.length);
    }
  }
}

const SPACED_LETTER = `${ALPHANUMERIC}\\u0300-\\u036f\\u0530-\\u0dff\\u1e00-\\u1fff`;
/** A word or signed number, else one character. Quotation marks, dashes and Markdown's emphasis are skipped. */
const TOKEN = new RegExp(
  `(?:(?<![${SPACED_LETTER}])-(?=\\d))?[${SPACED_LETTER}]+(?:(?:[.,'](?=\\d)|'(?=t\\b)|-(?=\\d))[${SPACED_LETTER}]+){0,16}` +
    `|[^\\s"'“”„«»「」『』〝〞〟＂\`*_:#\\\\–—-]`,
  'g',
);
const PUNCTUATION = /^[.,;!?。，、！？]$/;

/** Calls `visit` with each token of a folded text, in the form in which quotations are compared. */
export function forEachToken(text: string, visit: (token: string) => void): void {
  const lower = text.toLowerCase();
  for (let match = matchAt(TOKEN, lower, 0); match; match = matchAt(TOKEN, lower, match.index + match[0].length)) {
    visit(match[0]);
  }
}

export function fragmentsOf(content: string): string[][] {
  return content
    .split(/\[?(?:\.{3}|…|\. \. \.)\]?/)
    .map((fragment) => {
      const tokens: string[] = [];
      forEachToken(fragment, (token) => tokens.push(token));
      const isWord = (token: string) => !PUNCTUATION.test(token);
      return tokens.slice(Math.max(0, tokens.findIndex(isWord)), tokens.findLastIndex(isWord) + 1);
    })
    .filter((tokens) => tokens.length > 0);
}
