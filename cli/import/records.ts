// Files that have a record for each memory.
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { newMemory } from '../../resources/memory.ts';
import { describeIssues } from '../../values/json.ts';
import { keyOf, readTable } from '../../values/table.ts';
import { clip, messageOf } from '../../values/text.ts';
import type { Found, Source } from './files.ts';

const FIELDS = [...Object.keys(newMemory.shape), 'space'];

/** Fields that limit who sees a memory. Dropping a misspelt one would show it to the wrong people. */
const RESTRICTING = ['planes', 'private', 'subjectId', 'actorId', 'space'];

/** Leaves out a column or a key that is no field, unless it looks like a mistyped one that restricts. */
function leaveOut(what: 'column' | 'key', name: string, { skip, note }: Source): void {
  const key = keyOf(name);
  if (skip.map(keyOf).includes(key)) return;
  const meant = RESTRICTING.find((field) => {
    const stem = keyOf(field).replace(/(id|s)$/, '');
    return key.includes(stem) || distance(key, keyOf(field)) <= (field.length > 5 ? 2 : 1);
  });
  if (meant) throw new Error(`the ${what} "${name}" may mean ${meant}. Rename it, or --skip it`);
  note(`the ${what} "${name}" is left out, as it is none of ${FIELDS.join(', ')}`);
}

function valueOfCell(field: string, cell: string): string | string[] {
  if (field === 'planes') return cell.split(/\s*[,;\n]\s*/).filter(Boolean);
  return field === 'kind' || field === 'class' ? cell.trim().toLowerCase() : cell;
}

export function readCsv(text: string, source: Source): Found[] {
  const skipped = source.skip.map(keyOf);
  const rows = readTable(text, {
    required: 'text',
    fields: FIELDS.filter((field) => !skipped.includes(keyOf(field))),
    onOther: (heading) => leaveOut('column', heading, source),
    onTitle: (title) => source.note(`"${clip(title, 80)}" is left out, as it is above the header`),
  });
  return rows.map(({ where, cells }) => {
    const { space, ...fields } = Object.fromEntries(cells);
    const values = Object.entries(fields).map(([field, cell]) => [field, valueOfCell(field, cell)]);
    return { where, space, fields: Object.fromEntries(values) };
  });
}

/** What `bridle memory export` writes, beyond an item's fields. */
const exported = z.looseObject({
  space: z.string('a memory that was learned outside the spaces cannot be imported; export with --space').optional(),
  status: z.literal('active', 'a retracted memory cannot be imported').optional(),
  tasks: z.array(z.string()).min(1).optional(),
});

export function readJsonLines(text: string, source: Source): Found[] {
  return text.split(/\r\n|\r|\n/).flatMap((line, index) => {
    if (line.trim() === '') return [];
    const where = `line ${index + 1}`;
    try {
      const { space, status: _, tasks, ...rest } = exported.parse(JSON.parse(line));
      const dropped = 'writtenAt' in rest ? [...source.skip, 'id', 'source', 'writtenAt', 'usage'] : source.skip;
      const given = Object.entries(rest).filter(([name, value]) => value !== null && !dropped.includes(name));
      for (const [name] of given) if (!FIELDS.includes(name)) leaveOut('key', name, source);
      const known = given.filter(([name]) => FIELDS.includes(name));
      const fields = Object.fromEntries(
        known.map(([name, value]) => [name, typeof value === 'string' ? valueOfCell(name, value) : value]),
      );
      return (tasks?.map((task) => ({ ...fields, task })) ?? [fields]).map((each) => ({ where, space, fields: each }));
    } catch (error) {
      if (error instanceof z.ZodError) throw new Error(`${where}: ${describeIssues(error.issues)}`);
      if (!(error instanceof SyntaxError)) throw new Error(`${where}: ${messageOf(error)}`);
      throw new Error(`${where}: expected one JSON object on each line (${messageOf(error)})`);
    }
  });
}
