import { cyan, dim, hanging, indented, lines, render, type Text } from '../text.ts';

const GAP = 2;
const widthOf = (text: Text) => render(text).length;

/** Aligns cells in columns. Only the last cell of a row may have several lines. */
export function columns(rows: Text[][]): Text {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.slice(0, -1).entries()) {
      widths[index] = Math.max(widths[index] ?? 0, widthOf(cell) + GAP);
    }
  }
  const aligned = rows.map((row): Text => {
    const lead = row.slice(0, -1).map((cell, index) => [cell, ' '.repeat((widths[index] ?? 0) - widthOf(cell))]);
    return [lead, hanging(widthOf(lead), row.at(-1))];
  });
  return aligned.map((row, index) => [index > 0 && '\n', row]);
}

export function table(headings: string[], rows: Text[][]): Text {
  return columns([headings.map((heading) => dim(heading)), ...rows]);
}

/** Fields that have no value are left out. */
export function fields(values: Record<string, Text>): Text {
  return columns(Object.entries(values).flatMap(([name, value]) => (value ? [[dim(name), value]] : [])));
}

/** Under npm, `bridle` is usually not on the PATH of the user's shell. */
const PROGRAM = process.env.npm_command ? 'npx bridle' : 'bridle';

let tenantOption = '';

/** The commands that are suggested from now on work in this tenant, as the one that prints them does. */
export function suggestWithin(tenant: string): void {
  tenantOption = ` --tenant ${tenant}`;
}

export const command = (words: string): Text => cyan(`${PROGRAM} ${words}${tenantOption}`);

/** Commands to try, each with what it does. */
export function suggestions(heading: string, commands: Record<string, string>): Text {
  const rows = Object.entries(commands).map(([words, purpose]) => [command(words), dim(purpose)]);
  return lines(heading, indented(columns(rows)));
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en-US')} ${noun}${number === 1 ? '' : 's'}`;
}

/** In the local time zone, as `2026-01-31 14:05:09`. */
export const timestamp = (iso: string) => new Date(iso).toLocaleString('sv-SE');
