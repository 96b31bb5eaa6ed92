import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';

const record = z.object({
  db: z.string().regex(/^\w+$/),
  question: z.string().min(1),
  instructions: z.string().nullish(),
  sql: z.string().min(1),
});

export interface Question {
  /** The message: the question, and any business rules that come with it. */
  input: string;
  sql: string;
}

export interface Source {
  name: string;
  script: string;
  questions: Question[];
}

export const INSTRUCTIONS = 'Answer the question from the database.';

export async function loadSources(data: string, only: string[] | undefined): Promise<Source[]> {
  const read = (file: string) => readFile(join(data, 'defog', file), 'utf8');
  const records = (await read('questions.jsonl')).split('\n').flatMap((line, index) => {
    if (!line.trim()) return [];
    const { data, error } = record.safeParse(JSON.parse(line));
    if (error) throw new Error(`questions.jsonl, line ${index + 1}: ${z.prettifyError(error)}`);
    return data;
  });
  const names = [...new Set(records.map(({ db }) => db))];
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new Error(`--databases: there is no database "${unknown}"`);
  return Promise.all(
    names
      .filter((name) => only?.includes(name) ?? true)
      .map(async (name) => ({
        name,
        script: await read(`${name}.sql`),
        questions: records
          .filter(({ db }) => db === name)
          .map(({ question, instructions, sql }) => ({
            input: `${question}\n${instructions ?? ''}`.trim(),
            sql: sql.replace(/[\s;]+$/, ''),
          })),
      })),
  );
}
