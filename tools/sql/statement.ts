import { type Node, parse, type ScanToken, scan } from 'libpg-query';
import { QUOTED } from '../../privacy/sql.ts';
import { messageOf } from '../../values/text.ts';
import { refuse, StatementError } from './errors.ts';
import { checkGrammar, type Mode, typeOf } from './grammar.ts';
import { type Mentions, mentionsOf } from './mentions.ts';
import { fieldsOf, type NodeType } from './tree.ts';

/** A small model otherwise writes the mended statement as its reply. */
const CALL_AGAIN = 'Answer with only the mended call, and write no text.';

/** One statement that the grammar allows. */
export interface Statement extends Mentions {
  type: NodeType;
  root: Node;
  /** The text as UTF-8, since the parser counts in bytes. */
  bytes: Buffer;
  /** Without comments and semicolons. */
  tokens: ScanToken[];
}

/** Throws a `StatementError` that says what to mend, unless `sql` is one statement that this mode allows. */
export async function classify(sql: string, mode: Mode, functions: string[] = []): Promise<Statement> {
  const { stmts = [] } = await parse(sql).catch((error) => {
    const bare = sql.replace(QUOTED, '');
    const unclosed = bare.split('(').length - bare.split(')').length;
    const hint = unclosed > 0 ? ` It lacks ${unclosed} ")".` : '';
    throw new StatementError(`Not valid PostgreSQL: ${messageOf(error)}.${hint} ${CALL_AGAIN}`);
  });
  const root = stmts[0]?.stmt;
  if (!root || stmts.length > 1) refuse('send exactly one statement.');
  const bytes = Buffer.from(sql);
  const tokens = (await scan(sql)).tokens.filter(
    ({ text, tokenName }) => text !== ';' && !tokenName.endsWith('_COMMENT'),
  );
  // With UESCAPE such a name spans several tokens, and `rewrite` assumes that a name is one.
  if (tokens.some(({ text }) => /^u&"/i.test(text))) refuse('write names without U& escapes.');
  checkGrammar(root, mode, functions);

  const returning = returningOf(root, tokens);
  if (returning) return classify(bytes.subarray(0, returning.start).toString(), mode, functions);
  return { ...mentionsOf(root), type: typeOf(root), root, bytes, tokens };
}

/** The tools choose what a change returns, so the statement's own RETURNING is cut off. */
function returningOf(root: Node, tokens: ScanToken[]): ScanToken | undefined {
  const [{ returningClause }] = Object.values(root) as [{ returningClause?: { exprs: Node[] } }];
  const location = fieldsOf(returningClause?.exprs[0], 'ResTarget')?.location ?? 0;
  return tokens.findLast(({ start, text }) => start < location && text.toLowerCase() === 'returning');
}
