// Files that have a record for each memory.
import { parse } from 'csv-parse/sync';
import { z } from 'zod';
import { describeIssues } from '../../core/json.ts';
import { newMemory } from '../../core/memory.ts';
import { messageOf } from '../../core/text.ts';
import type { Found } from './files.ts';

const FIELDS = Object.keys(newMemory.shape);
const DELIMITERS = [',', ';', '\t', '|'];

const keyOf = (heading: string) => heading.toLowerCase().replace(/[\s_"-]/g, '');

/** The header is the first line that has a column `text`. It also shows what separates the columns. */
function findHeader(text: string): { line: number; delimiter: string } {
  for (const [index, line] of text.split(/\r\n|\r|\n/, 20).entries()) {
    const candidates = DELIMITERS.filter((delimiter) => line.split(delimiter).map(keyOf).includes('text'));
    const delimiter = candidates.find((each) => line.includes(each)) ?? candidates[0];
    if (delimiter) return { line: index + 1, delimiter };
  }
  throw new Error(`it needs a header with a column "text". Its other columns may be ${FIELDS.join(', ')}`);
}

export function readCsv(text: string, { skip }: { skip: string[] }): Found[] {
  const { line, delimiter } = findHeader(text);
  const [header, ...rows] = parse(
    text
      .replace(/\r\n?/g, '\n')
      .split('\n')
      .slice(line - 1)
      .join('\n'),
    {
      delimiter,
      info: true,
      trim: true,
      relax_column_count: true,
      skip_records_with_empty_values: true,
    },
  ) as unknown as { record: string[]; info: { lines: number } }[];
  const columns = (header?.record ?? []).map((heading, place, all) => {
    if (skip.map(keyOf).includes(keyOf(heading))) return null;
    const field = FIELDS.find((name) => keyOf(name) === keyOf(heading));
    if (heading && !field)
      throw new Error(`line ${line}: the column "${heading}" is none of ${FIELDS.join(', ')}. Rename it, or --skip it`);
    if (field && all.map(keyOf).indexOf(keyOf(heading)) < place) throw new Error(`two columns are named "${heading}"`);
    return field;
  });
  return rows.map(({ record, info }) => {
    const where = `line ${info.lines + line - 1}`;
    const cells = record.flatMap((cell, place) => {
      const field = columns[place];
      if (field === null || cell.trim() === '') return [];
      if (!field)
        throw new Error(`${where}: "${cell}" is in no column. Put quotes around text that has "${delimiter}"`);
      if (field === 'planes') return [[field, cell.split(/\s*[,;]\s*/)]];
      return [[field, field === 'kind' || field === 'class' ? cell.toLowerCase() : cell]];
    });
    return { where, fields: Object.fromEntries(cells) };
  });
}

/** What `bridle memory export` writes, beyond an item's fields. */
const exported = z.looseObject({
  space: z.string('a memory that was learned outside the spaces cannot be imported; export with --space').optional(),
  status: z.literal('active', 'a retracted memory cannot be imported').optional(),
  tasks: z.array(z.string()).min(1).optional(),
});

export function readJsonLines(text: string, { skip }: { skip: string[] }): Found[] {
  return text.split(/\r\n|\r|\n/).flatMap((line, index) => {
    if (line.trim() === '') return [];
    const where = `line ${index + 1}`;
    try {
      const { space, status: _, tasks, ...rest } = exported.parse(JSON.parse(line));
      const dropped = 'writtenAt' in rest ? [...skip, 'id', 'source', 'writtenAt', 'usage'] : skip;
      const given = Object.entries(rest).filter(([name, value]) => value !== null && !dropped.includes(name));
      const fields = Object.fromEntries(given);
      return (tasks?.map((task) => ({ ...fields, task })) ?? [fields]).map((each) => ({ where, space, fields: each }));
    } catch (error) {
      if (error instanceof z.ZodError) throw new Error(`${where}: ${describeIssues(error.issues)}`);
      throw new Error(`${where}: expected one JSON object on each line (${messageOf(error)})`);
    }
  });
}
