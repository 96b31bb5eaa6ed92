/** Letters that make one token with a digit beside them. Scripts that set numbers against words are left out. */
export const LETTER = 'A-Za-zµÀ-ÖØ-öø-ɏΆ-ώЀ-ӿ';
/** Those of the other scripts that put spaces between words, and Thai, with their marks. */
export const OTHER_LETTER =
  '\\u0300-\\u036f\\u0531-\\u05f3\\u0620-\\u065f\\u066e-\\u06d3\\u0900-\\u0963\\u0970-\\u0e4e\\u1e00-\\u1fff';
export const ALPHANUMERIC = `0-9${LETTER}`;

/** The code of zero in each script whose digits are contiguous. */
const ZEROS = [
  0x660, 0x6f0, 0x7c0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xde6, 0xe50, 0xed0, 0xf20,
  0x1040, 0x17e0, 0x1810, 0xff10,
];
const VARIANTS = {
  '-': '−‐‑－',
  '.': '٫．',
  ',': '٬',
  '%': '٪％',
  "'": '’‘ʼ',
  $: '＄',
  '#': '＃',
  ':': '：',
  '/': '／',
};

function run(from: number, to: string, length: number): [string, string][] {
  return Array.from({ length }, (_, n) => [String.fromCharCode(from + n), String.fromCharCode(to.charCodeAt(0) + n)]);
}

const ASCII = new Map([
  ...ZEROS.flatMap((zero) => run(zero, '0', 10)),
  ...run(0xff21, 'A', 26),
  ...run(0xff41, 'a', 26),
  ...Object.entries(VARIANTS).flatMap(([ascii, variants]) => [...variants].map((variant) => [variant, ascii] as const)),
]);
const FOLDABLE = new RegExp(`[${[...ASCII.keys()].join('')}]`, 'g');

/** Writes digits and number punctuation in ASCII. Every index into the result is also one into `text`. */
export function fold(text: string): string {
  return text.replace(FOLDABLE, (character) => ASCII.get(character) ?? character);
}

/** Matches a sticky pattern at `index`, or a global one from there on. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export function wordSet(words: string): Set<string> {
  return new Set(words.trim().split(/\s+/));
}
