import { z } from 'zod';
import type { Lesson } from '../../core/types/lessons.ts';
import type { Tool, ToolContext, ToolOutcome, ToolSource } from '../../core/types/tool.ts';
import { tool } from '../tool.ts';
import type { Expectation } from './change.ts';
import type { Connections, Ending, Transaction } from './connection.ts';
import { StatementError } from './errors.ts';
import type { Mode } from './grammar.ts';
import type { Taught } from './lessons.ts';
import { parseSqlOptions, type SqlOptions } from './options.ts';

export type { SqlOptions, SqlTermsOptions } from './options.ts';
export { sqlTerms } from './terms.ts';

const load = () => import('./toolkit.ts');
type Toolkit = Awaited<ReturnType<typeof load>>;

/** For connecting and for reading the catalog. */
const OVERHEAD_MS = 15_000;

/** Bounds are refinements, because in a schema they would be paid for in every request. */
const sql = z
  .string()
  .trim()
  .refine(({ length }) => length > 0 && length <= 20_000, 'expected 1 to 20000 characters')
  .describe('One PostgreSQL statement, with its values written in');
const tableNames = z
  .array(z.string().refine(({ length }) => length > 0 && length <= 300, 'expected 1 to 300 characters'))
  .refine(({ length }) => length <= 50, 'expected at most 50 tables');

/** Tools for a PostgreSQL database. A wrong option throws here; nothing is loaded or connected before the first turn. */
export function sqlTools(options: SqlOptions): ToolSource {
  const settings = parseSqlOptions(options);
  const { name, audiences, maxRows } = settings;
  const database = `the PostgreSQL database${settings.description ? ` (${settings.description})` : ''}`;
  let connections: Connections | undefined;
  /** What goes with a result, and is not for the model. */
  const outcomes = new WeakMap<object, Taught<object> & { expectation?: Expectation }>();
  const outcomeOf = (result: unknown) => outcomes.get(result as object);

  async function transact<T>(
    context: ToolContext,
    ending: Ending,
    work: (kit: Toolkit, transaction: Transaction) => Promise<T>,
  ) {
    const kit = await load();
    connections ??= new kit.Connections(settings);
    return connections.transact(context, ending, (transaction) => work(kit, transaction));
  }
  const classify = async (text: string, mode: Mode) => (await load()).classify(text, mode, settings.functions);
  const resultOf = (context: ToolContext, outcome: Taught<object>) => {
    for (const mark of outcome.marks ?? []) context.markPrivate(mark);
    outcomes.set(outcome.result, outcome);
    return outcome.result;
  };

  const shared = {
    audiences,
    // A write and its read-back each have the statement timeout.
    timeout: 2 * settings.timeout + OVERHEAD_MS,
    lessons({ ok, result, error }: ToolOutcome<unknown>): Lesson[] {
      if (ok) return outcomeOf(result)?.lessons() ?? [];
      return error instanceof StatementError ? error.lessons : [];
    },
  };

  const describe = tool({
    ...shared,
    name: `${name}_describe`,
    tier: 'read',
    description: `Lists the tables of ${database}. Given tables, shows their columns, types, keys and comments.`,
    input: z.object({ tables: tableNames.optional() }),
    async run({ tables = [] }, context) {
      return resultOf(
        context,
        await transact(context, 'read', (kit, transaction) =>
          tables.length > 0 ? kit.describeTables(transaction, tables) : kit.listTables(transaction),
        ),
      );
    },
  });

  const tools: Tool[] = [
    { ...describe, schemas: (context) => transact(context, 'read', (kit, transaction) => kit.allSchemas(transaction)) },
    tool({
      ...shared,
      ...settings.query,
      name: `${name}_query`,
      tier: 'read',
      description: `Runs one SELECT on ${database}, and returns up to ${maxRows} rows.`,
      input: z.object({ sql }),
      async run(args, context) {
        const statement = await classify(args.sql, 'query');
        return resultOf(
          context,
          await transact(context, 'read', (kit, transaction) => kit.query(transaction, statement)),
        );
      },
    }),
  ];

  if (settings.write) {
    const { tables, maxRows, ...rules } = settings.write;
    const bounds = { tables, maxRows };
    tools.push(
      tool({
        ...shared,
        ...rules,
        name: `${name}_write`,
        tier: 'write',
        description: `Runs one INSERT, or one UPDATE or DELETE with a WHERE, on ${tables.join(', ')} in ${database}. It is rolled back if it changes over ${maxRows} rows. Returns the keys and new values, so RETURNING is ignored.`,
        input: z.object({ sql }),
        async run(args, context) {
          const statement = await classify(args.sql, 'write');
          return resultOf(
            context,
            await transact(context, 'commit', (kit, transaction) => kit.write(transaction, statement, bounds)),
          );
        },
        async readBack(_, result, context) {
          const expectation = outcomeOf(result)?.expectation;
          return (
            expectation !== undefined &&
            transact(context, 'read', (kit, transaction) => kit.readBack(transaction, expectation))
          );
        },
      }),
    );
  }

  if (settings.execute) {
    const { tables, ...rules } = settings.execute;
    const execute = async (text: string, context: ToolContext, ending: Ending) => {
      const statement = await classify(text, 'execute');
      return resultOf(
        context,
        await transact(context, ending, (kit, transaction) => kit.execute(transaction, statement, tables)),
      );
    };
    tools.push(
      tool({
        ...shared,
        ...rules,
        name: `${name}_execute`,
        tier: 'irreversible',
        description: `Runs one INSERT, UPDATE, DELETE, MERGE, TRUNCATE, CREATE TABLE, ALTER TABLE, DROP TABLE or CREATE INDEX on ${database}.`,
        // Checked with the arguments too, so that a statement which can never run does not reach a reviewer.
        input: z.object({
          sql: sql.pipe(
            z.string().superRefine(async (text, context) => {
              await classify(text, 'execute').catch((error) => context.addIssue(error.message));
            }),
          ),
        }),
        dryRun: (args, context) => execute(args.sql, context, 'rollback'),
        run: (args, context) => execute(args.sql, context, 'commit'),
      }),
    );
  }

  const listing = { tools, problems: [] };
  return {
    name,
    list: async () => listing,
    async close() {
      const closing = connections;
      connections = undefined;
      await closing?.close();
    },
  };
}
