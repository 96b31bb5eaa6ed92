// Files that have a record for each memory.
import { z } from 'zod';
import { describeIssues } from '../../core/json.ts';
import { newMemory } from '../../core/memory.ts';
import { readTable } from '../../core/table.ts';
import { messageOf } from '../../core/text.ts';
import type { Found } from './files.ts';

const FIELDS = Object.keys(newMemory.shape);

function valueOfCell(field: string, cell: string): string | string[] {
  if (field === 'planes') return cell.split(/\s*[,;]\s*/);
  return field === 'kind' || field === 'class' ? cell.toLowerCase() : cell;
}

export function readCsv(text: string, { skip }: { skip: string[] }): Found[] {
  const rows = readTable(text, { required: 'text', fields: FIELDS, skip, advice: 'Rename it, or --skip it' });
  return rows.map(({ where, cells }) => ({
    where,
    fields: Object.fromEntries(cells.map(([field, cell]) => [field, valueOfCell(field, cell)])),
  }));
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
