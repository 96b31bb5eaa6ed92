import { findCards } from './detect/cards.ts';
import { type Cue, cueIn, cuesOf } from './detect/cues.ts';
import { type Scalar, scalarsOf } from './detect/json-scalars.ts';
import { digitsOf, matchAt } from './detect/matches.ts';
import { findSecrets } from './detect/secrets.ts';
import type { Finding } from './finding.ts';
import { findInPlain, plainOf } from './plain.ts';

const ESCAPE = /\\(?:\\{0,6}(?:[nrtbf]|u[\da-fA-F]{4})|\\)/g;
/** A removal can change how its neighbour reads, so a text is read again until nothing is left. */
const MAX_PASSES = 4;
const MAX_NESTING = 3;
const AFTER_A_KEY = /(?<=\w(\\{0,7}") ?: ?)/y;
const IN_A_ROW = /(?<=[,;\t|\n] {0,8}"?)/y;
const HEADER = /^[^\n,;\t|]{0,80}[,;\t|][^\n]{0,500}(?=\n)/;

/** A digit or a space of another script counts as itself, and the rest of its escape is made invisible. */
function readEscape(sequence: string): string {
  const decoded = sequence.includes('u') ? String.fromCharCode(Number.parseInt(sequence.slice(-4), 16)) : '';
  if (plainOf(decoded).plain !== decoded) return decoded.padEnd(sequence.length, '\u200b');
  return sequence === '\\\\' ? sequence : '\n'.repeat(sequence.length);
}

/** The text with a line break for each character of an escape, so that `\n4242…` begins a word, at the same offset. */
const withoutEscapes = (text: string) => (text.includes('\\') ? text.replace(ESCAPE, readEscape) : text);

/** In a table that has columns of ids and none of cards, a cell is taken for an id. */
function cueOfTable(text: string): Cue | undefined {
  const columns = HEADER.exec(text)?.[0].split(/[,;\t|]/) ?? [];
  const cues = columns.map(cueIn);
  if (cues.some((cue) => cue?.kind === 'card')) return undefined;
  return cues.find((cue) => cue?.direct && (cue.kind === 'reference' || cue.kind === 'account'));
}

type Removal = Finding & { note: string };

const noteFor = (text: string, { start, end, kind }: Finding) =>
  kind === 'CARD' ? `[card ending ${digitsOf(text.slice(start, end)).slice(-4)}]` : '[secret removed]';

/** In order, and without overlaps. */
function findCertain(text: string): Removal[] {
  const cueAt = cuesOf(text);
  let table: { cue: Cue | undefined } | undefined;
  const cards = findCards(text, (start, end) => {
    const cue = cueAt(start, end);
    if (cue || /^\s*[[{]/.test(text.slice(0, 16)) || !matchAt(text, start, IN_A_ROW)) return cue;
    table ??= { cue: cueOfTable(text) };
    return table.cue;
  });
  const certain = findSecrets(text)
    .concat(cards)
    .filter((finding) => finding.certain);
  const merged: Finding[] = [];
  for (const finding of certain.sort((one, other) => one.start - other.start)) {
    const last = merged.at(-1);
    if (last && finding.start < last.end) last.end = Math.max(last.end, finding.end);
    else merged.push(finding);
  }
  return merged.map((finding) => ({ ...finding, note: noteFor(text, finding) }));
}

interface Edit {
  start: number;
  end: number;
  text: string;
}

export const REDACTION_NOTE = /\[card ending \d{4}\]|\[secret removed\]/;

/** JSON inside prose, or a line of it in a log, stays JSON too. */
function editInText(text: string, finding: Removal): Edit {
  const quote = matchAt(text, finding.start, AFTER_A_KEY)?.[1] ?? '';
  return { ...finding, text: quote + finding.note + quote };
}

/** A change is always to a whole number or within one string, so the structure cannot break. */
function editsInJson(text: string, findings: Removal[], scalars: Iterable<Scalar>, nesting: number): Edit[] {
  const edits: Edit[] = [];
  let next = 0;
  for (const { start, end, key } of scalars) {
    const within: Removal[] = [];
    for (let finding = findings[next]; finding && finding.start < end; finding = findings[++next]) {
      if (finding.start >= start && finding.end <= end) within.push(finding);
    }
    const [first] = within;
    if (!first) continue;
    const isString = text[start] === '"';
    const isWhole = first.end - first.start === end - start - (isString ? 2 : 0);
    const cue = isWhole && first.kind === 'CARD' ? cueIn(key) : undefined;
    if (cue?.direct && cue.kind !== 'card') continue;
    if (isWhole) edits.push({ start, end, text: `"${first.note}"` });
    else if (isString && nesting < MAX_NESTING && /^"[[{]/.test(text.slice(start, start + 2))) {
      const inner: string = JSON.parse(text.slice(start, end));
      const redacted = redactAt(inner, nesting + 1);
      if (redacted !== inner) edits.push({ start, end, text: JSON.stringify(redacted) });
    } else if (isString) {
      for (const finding of within) {
        const edit = editInText(text, finding);
        if (finding.start === start || finding.end === end) continue;
        edits.push(edit.text.startsWith('"') ? { ...finding, text: finding.note } : edit);
      }
    }
  }
  return edits;
}

function redactAt(text: string, nesting: number): string {
  const findings = findInPlain(withoutEscapes(text), findCertain);
  if (findings.length === 0) return text;
  const scalars = scalarsOf(text);
  const edits = scalars
    ? editsInJson(text, findings, scalars, nesting)
    : findings.map((finding) => editInText(text, finding));
  let redacted = '';
  let done = 0;
  for (const edit of edits) {
    redacted += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return redacted + text.slice(done);
}

/** Removes card numbers and secrets for good. JSON text stays valid JSON, and a second call changes nothing. */
export function redact(text: string): string {
  let current = text;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const redacted = redactAt(current, 0);
    if (redacted === current) break;
    current = redacted;
  }
  return current;
}
