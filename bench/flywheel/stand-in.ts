// Stands in for a model. It knows each question's query, but may name a table or column only if its context does.
import type { ScriptedReply, ScriptedRequest } from '../../testing/index.ts';
import type { Task } from './gold.ts';

/** The ways of writing a question's query: one, or after a rename one for each name of the column. */
export type Wordings = (input: string) => Task[];

/** Something that the context says of one table. */
interface Statement {
  table: string;
  words: Set<string>;
  /** It lists every column, so that what it leaves out does not exist. */
  whole: boolean;
}

const ROWS_QUOTED = 10;

export const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu));

export function standIn(wordings: Wordings) {
  return ({ input, results, messages }: ScriptedRequest): ScriptedReply => {
    const last = results.at(-1);
    if (last?.name === 'sql_query' && !last.isError) return answerFrom(last);

    const context = messages.flatMap(statementsIn);
    const candidates = wordings(input);
    const known = candidates
      .map((task) => ({ task, seenAt: lastSeen(task, context) }))
      .filter(({ seenAt }) => seenAt !== undefined)
      .sort((a, b) => (b.seenAt ?? 0) - (a.seenAt ?? 0));
    const isRefused = last?.isError && !last.text.includes('does not exist');
    if (isRefused) return 'I could not answer that.';
    if (known[0]) return { calls: [{ name: 'sql_query', args: { sql: known[0].task.sql } }] };

    const missing = [...(candidates[0]?.needs ?? [])]
      .filter(([table, columns]) => lastSeen({ needs: new Map([[table, columns]]) }, context) === undefined)
      .map(([table]) => table);
    const canName = missing.every((name) => context.some(({ table }) => table === name.toLowerCase()));
    return { calls: [{ name: 'sql_describe', args: canName ? { tables: missing } : {} }] };
  };
}

/** How recently the context bore out these names, or undefined if it lacks one or has since described its table without it. */
function lastSeen({ needs }: Pick<Task, 'needs'>, context: Statement[]): number | undefined {
  let recency = 0;
  for (const [name, columns] of needs) {
    const about = context.filter(({ table }) => table === name.toLowerCase());
    const described = about.findLastIndex(({ whole }) => whole);
    for (const word of [name, ...columns]) {
      const at = about.findLastIndex(({ words }) => words.has(word.toLowerCase()));
      if (at < Math.max(described, 0)) return undefined;
      recency += at;
    }
  }
  return recency;
}

function statementsIn(message: ScriptedRequest['messages'][number]): Statement[] {
  if (message.role === 'assistant') return [];
  if (message.role === 'user') {
    return [...message.text.matchAll(/^(?:\[e\d+\] )?(?:\((schema|procedure), from sql_\w+\) )?(".*")$/gm)].flatMap(
      ([, kind, quoted = '']) => (kind === 'procedure' ? ofQuery : ofSchema)(JSON.parse(quoted)),
    );
  }
  if (message.isError) return /The columns are now: (.*)/.exec(message.text)?.[1]?.split('; ').flatMap(ofSchema) ?? [];
  return message.name === 'sql_describe' ? payloadOf(message.text).tables.flatMap(ofSchema) : [];
}

const payloadOf = (text: string) => JSON.parse(text.slice(text.indexOf('{')));

/** A bare name, or a name with its columns. A foreign key also shows something of the table that it refers to. */
function ofSchema(text: string): Statement[] {
  const plain = text.replace(/\/\*.*?\*\//g, '');
  const about = (part: string, whole: boolean) => {
    const words = wordsOf(part);
    return { table: [...words][0] ?? '', words, whole };
  };
  const references = /references ([^(]+\([^)]*\))/g;
  const targets = [...plain.matchAll(references)].map(([, target = '']) => about(target, false));
  return [...targets, about(plain.replace(references, ''), plain.includes('('))];
}

function ofQuery(text: string): Statement[] {
  const words = wordsOf(text);
  const tables = [...text.toLowerCase().matchAll(/\b(?:from|join) (?:\w+\.)?"?(\w+)/g)];
  return tables.map(([, table = '']) => ({ table, words, whole: false }));
}

function answerFrom({ text, label }: ScriptedRequest['results'][number]): string {
  const rows: object[] = payloadOf(text).rows;
  const lines = rows.slice(0, ROWS_QUOTED).map((row) => `- ${Object.values(row).join(' | ')} [${label}]`);
  return lines.join('\n') || `There are none [${label}].`;
}
