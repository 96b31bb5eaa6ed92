// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what this removes
const CONTROL_CHARACTERS = /[\u0000-\u0008\u000b\u000c\u000e-\u001f]/g;

/** Replaces what PostgreSQL or a model provider would reject: control characters and lone surrogates. */
export function cleanText(text: string): string {
  return text.toWellFormed().replace(CONTROL_CHARACTERS, '\ufffd');
}

/** The nearest index at or before `index` that does not split a surrogate pair. */
export function codePointBoundary(text: string, index: number): number {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}

/** At most `length` UTF-16 units of `text`, ending in an ellipsis if it was cut. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, codePointBoundary(text, length - 1))}…`;
}

const BREAK_WITHIN = 200;

/** `clip`, at the end of a clause if one is near: half of a name or an address would not be recognised, or masked. */
export function clipAtBreak(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = clip(text, length).slice(0, -1);
  const tail = head.slice(-BREAK_WITHIN);
  const dropped =
    (/(\n|[,;:.] |",)(?![\s\S]*(\n|[,;:.] |",))[\s\S]*/.exec(tail) ?? /\s\S*$/.exec(tail))?.[0].length ?? 0;
  return `${head.slice(0, head.length - dropped)}…`;
}

/** Users' code may throw anything, and some SDKs throw plain objects. This itself never throws. */
export function messageOf(error: unknown): string {
  if (typeof error !== 'object' || error === null) return String(error);
  try {
    return 'message' in error && typeof error.message === 'string' ? error.message : (JSON.stringify(error) ?? '');
  } catch {
    return 'an error that cannot be shown';
  }
}

/** A call's arguments on one line. A string speaks for itself, and any other value has its name. */
export function inline(args: object): string {
  return Object.entries(args)
    .map(([name, value]) => (typeof value === 'string' ? value : `${name}: ${JSON.stringify(value)}`))
    .join(' · ');
}

/** Each name once, with its count if it is repeated: "300 × refund". */
export function tallied(names: string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => (count > 1 ? `${count.toLocaleString('en')} × ${name}` : name));
}
