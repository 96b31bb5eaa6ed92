// Two rows whose values have changed places in a text: Anna with Tom's seat, and Tom with Anna's. It goes by where values
// stand, and so by no language.
import { type Cell, mentions, placeOf, type Row, tellingIn } from './rows.ts';
import { unsupported } from './unsupported.ts';

/** Bounds the pairs that are compared. */
const MAX_NAMED = 50;

/** A value that tells rows apart, such as a name or an id, and what the text says beside it. */
interface Named {
  name: string;
  at: number;
  rows: Row[];
}

export interface Crossing {
  names: [string, string];
  /** What the text says of the two. */
  text: string;
}

/** `sentences` are those of `text`, in order. */
export function crossingIn(text: string, sentences: string[], rows: Row[]): Crossing | undefined {
  let end = 0;
  const ends = sentences.map((sentence) => (end = text.indexOf(sentence, end) + sentence.length));
  for (const named of namedByColumn(text, rows)) {
    // Values may follow their names, or come before them.
    for (const passages of [following(text, ends, named), preceding(text, ends, named)]) {
      const said = named.map((each, index) => saidOf(each, passages[index] ?? ''));
      for (const [index, one] of said.entries()) {
        const other = said.slice(index + 1).find((each) => borrows(one, each) && borrows(each, one));
        if (other) return { names: [one.name, other.name], text: `${one.text.trim()}\n${other.text.trim()}` };
      }
    }
  }
  return undefined;
}

function namedByColumn(text: string, rows: Row[]): Named[][] {
  const words = new Set(text.match(/[\p{Script=Latin}\p{N}]+/gu));
  const columns = new Map<string, Set<string>>();
  const holders = new Map<string, Row[]>();
  for (const row of rows) {
    for (const [key, name] of row.cells) {
      if (typeof name !== 'string' || name.length < 2 || !/\p{L}/u.test(name)) continue;
      const first = /[\p{Script=Latin}\p{N}]+/u.exec(name)?.[0];
      if (first && !words.has(first)) continue;
      if (!holders.get(name)?.push(row)) holders.set(name, [row]);
      const column = columns.get(key) ?? new Set();
      if (column.size < MAX_NAMED) columns.set(key, column.add(name));
    }
  }
  return [...columns.values()]
    .filter(({ size }) => size > 1)
    .map((names) =>
      [...names]
        .map((name) => ({ name, at: placeOf(text, name), rows: holders.get(name) ?? [] }))
        .filter(({ at }) => at >= 0)
        .sort((one, other) => one.at - other.at),
    )
    .filter(({ length }) => length > 1);
}

const sentenceAt = (ends: number[], at: number) => ({
  start: ends.findLast((end) => end <= at) ?? 0,
  end: ends.find((end) => end > at) ?? Number.POSITIVE_INFINITY,
});

/** From each name, or the start of its sentence, to the next name or the end of the paragraph. */
function following(text: string, ends: number[], named: Named[]): string[] {
  const starts = named.map(({ at }, index) => {
    const { start } = sentenceAt(ends, at);
    return (named[index - 1]?.at ?? -1) >= start ? at : start;
  });
  return named.map(({ at }, index) => {
    const paragraph = text.indexOf('\n\n', at);
    return text.slice(
      starts[index],
      Math.min(starts[index + 1] ?? text.length, paragraph < 0 ? text.length : paragraph),
    );
  });
}

/** Up to each name, from the name before it in the same sentence. */
function preceding(text: string, ends: number[], named: Named[]): string[] {
  return named.map(({ at, name }, index) => {
    const before = named[index - 1];
    return text.slice(
      Math.max(sentenceAt(ends, at).start, before ? before.at + before.name.length : 0),
      at + name.length,
    );
  });
}

function saidOf({ name, rows }: Named, text: string) {
  const cells = rows.flatMap((row) => [...row.cells]);
  const figures = tellingIn(text);
  const own = cells.map(([key, value]) => JSON.stringify({ [key]: value }));
  return {
    name,
    text,
    cells,
    figures,
    foreign: unsupported(figures, own),
    values: new Set<Cell>(cells.map(([, value]) => value)),
  };
}

/** Whether what is said of one has a value of the other's, in place of its own. */
function borrows(one: ReturnType<typeof saidOf>, other: ReturnType<typeof saidOf>): boolean {
  return other.cells.some(([key, value]) => {
    if (value === other.name || one.values.has(value) || !mentions(one.text, one.foreign, key, value)) return false;
    const own = one.cells.filter(([each]) => each === key).map(([, each]) => each);
    return own.length > 0 && !own.some((each) => !other.values.has(each) && mentions(one.text, one.figures, key, each));
  });
}
