// From a template and rows to the message of each row.
import type { Subject } from '../../core/types/identity.ts';
import { BridleError } from '../../values/errors.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { keyOf } from '../../values/table.ts';
import { clip } from '../../values/text.ts';
import type { NewJob } from './schema.ts';

export interface RowMessage {
  input: string;
  subject?: Subject;
}

/** A quote is no part of a name, so a template can have nested JSON in it. */
const MARK = /\{\{([^{}"\n]+)\}\}/g;

export const columnsNamedIn = (template: string) => [...template.matchAll(MARK)].map(([, name = '']) => name.trim());

export const columnsOf = (rows: JsonObject[]) => [...new Set(rows.flatMap(Object.keys))];

export const cellOf = (row: JsonObject, column: string) => (Object.hasOwn(row, column) ? row[column] : undefined);

export const textOf = (cell: Json | undefined) =>
  typeof cell === 'string' ? cell : cell === null || cell === undefined ? '' : JSON.stringify(cell);

const invalid = (message: string) => new BridleError('invalid_request', message);

/** Case, spaces and dashes may differ, where that leaves no doubt. */
function columnNamed(name: string, columns: string[], by: string): string {
  const alike = columns.includes(name) ? [name] : columns.filter((column) => keyOf(column) === keyOf(name));
  if (alike.length === 1) return alike[0] as string;
  const problem = alike.length === 0 ? 'there is no column' : 'several columns may be';
  throw invalid(`${by}: ${problem} "${clip(name, 200)}". The columns are ${clip(columns.join(', '), 1000)}`);
}

/** Throws for the first row that could not be sent, so that no row starts unless all can. */
export function messagesOf({ input: template, rows, subjectColumn }: NewJob): RowMessage[] {
  const columns = columnsOf(rows);
  const named = new Map(columnsNamedIn(template).map((name) => [name, columnNamed(name, columns, 'input')]));
  const ofSubject = subjectColumn === undefined ? undefined : columnNamed(subjectColumn, columns, 'subjectColumn');
  let total = 0;
  return rows.map((row, index) => {
    const refuse = (problem: string) => invalid(`Row ${index + 1}: ${problem}`);
    const tooLong = () => refuse(`its message has more than ${LIMITS.messageChars} characters`);
    let filled = 0;
    function fill(_: string, name: string): string {
      const text = textOf(cellOf(row, named.get(name.trim()) ?? ''));
      filled += text.length;
      if (filled > LIMITS.messageChars) throw tooLong();
      return text;
    }
    const input = named.size > 0 ? template.replace(MARK, fill) : `${template}\n\n${JSON.stringify(row)}`;
    if (input.length > LIMITS.messageChars) throw tooLong();
    if (!input.trim()) throw refuse('its message is blank');
    total += input.length;
    if (total > LIMITS.jobChars)
      throw refuse(`the messages up to here have more than ${LIMITS.jobChars} characters. Split the job`);
    if (ofSubject === undefined) {
      // Such as a line of totals. The agent would be asked to act, and not told on what.
      if (named.size > 0 && filled === 0)
        throw refuse(
          `it has nothing in ${clip([...new Set(named.values())].map((name) => `"${name}"`).join(' or '), 200)}`,
        );
      return { input };
    }
    const id = textOf(cellOf(row, ofSubject)).trim();
    if (!id || id.length > 200) throw refuse(`"${ofSubject}" gives its subject, so it needs 1 to 200 characters`);
    return { input, subject: { id } };
  });
}
