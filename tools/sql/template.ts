// A statement without its values, fit to be shown to other sessions.
import type { Node, ScanToken } from 'libpg-query';
import type { Lesson } from '../../core/types/lessons.ts';
import type { Json } from '../../values/json.ts';
import { needlessAliasesIn } from './aliases.ts';
import { identifierOf, lowerAscii } from './identifiers.ts';
import type { Statement } from './statement.ts';
import { fieldsOf, namesOf, walk } from './tree.ts';

const COUNT = /^\d{1,4}$/;
const ZERO_OR_ONE = /^[01](\.0+)?$/;
const SCALE = /^(1\.0+|100(\.0+)?)$/;
const FRACTION = /^0?\.\d\d?$/;
const UNIT =
  /^'((micro|milli)?second|minute|hour|day|week|month|quarter|year|decade|century|epoch|dow|doy|isodow|isoyear)s?'$/i;
const DATE_FORMAT = /^'(FM|I?YYY?Y?|MONTH|MON|MM|DAY|DY|DDD?|D|HH(12|24)?|MI|SS|IW|WW|Q|[AP]M|[-/:., ])+'$/i;

/** By function: the argument that is an option and not data, and the form that it must have to be kept. */
const STRUCTURAL_ARGUMENTS = new Map<string, [index: number, form: RegExp]>([
  ['round', [1, COUNT]],
  ['trunc', [1, COUNT]],
  ['lag', [1, COUNT]],
  ['lead', [1, COUNT]],
  ['ntile', [0, COUNT]],
  ['count', [0, ZERO_OR_ONE]],
  ['percentile_cont', [0, FRACTION]],
  ['percentile_disc', [0, FRACTION]],
  ['date_trunc', [0, UNIT]],
  ['date_part', [0, UNIT]],
  ['extract', [0, UNIT]],
  ['to_char', [1, DATE_FORMAT]],
]);

const PLAIN_WORDS = new Set(
  `all amount and average avg base by change cnt count cte cumulative current daily data date day diff difference distinct
  duration end first growth has highest id in is last latest length list lowest max maximum mean median min minimum month
  monthly name new next no num number of old pct per percent percentage prev previous quarter rank ranked rate ratio recent
  result revenue rn rnk row running share start stat sub sum summary time to top total unique value week weekly with year
  yearly`.split(/\s+/),
);

/** SCONST, USCONST, BCONST, XCONST, FCONST and ICONST, of which the scanner names only some. */
const isLiteral = ({ tokenName, text }: ScanToken) => tokenName.endsWith('CONST') || /^(u&|[bx])'/i.test(text);

type Value = NonNullable<(Lesson & { kind: 'procedure' })['values']>[number];

export interface Template {
  text: string;
  /** What each placeholder stood for, named after the column before it. Undefined if one cannot be written again. */
  values: Value[] | undefined;
}

/** `tokens` are one literal with its sign, or a list of them. */
function readValue(name: string, tokens: ScanToken[]): Value | undefined {
  const items = tokens.flatMap(({ text }, at): Json[] => {
    if (text === ',' || text === '-') return [];
    if (/^'(?:[^']|'')*'$/.test(text)) return [text.slice(1, -1).replaceAll("''", "'")];
    const isExact = /^\d+(\.\d+)?$/.test(text) && text.length <= 15;
    return [isExact ? Number(text) * (tokens[at - 1]?.text === '-' ? -1 : 1) : null];
  });
  const [first = null] = items;
  const isDecimal = (typeof first === 'number' && tokens.some(({ text }) => text.includes('.'))) || undefined;
  return items.includes(null) ? undefined : { name, value: items.length > 1 ? items : first, isDecimal };
}

/**
 * Literals become `$1`, `$2`, …, spacing and case become uniform, and needless aliases go. `schemaNames` are those of
 * the statement's tables and their columns.
 */
export function templateOf(statement: Statement, schemaNames: string[]): Template {
  const { structural, dropped } = constantsOf(statement);
  const aliases = aliasesFor(statement, schemaNames);
  const columns = new Set(statement.columns.map(({ name }) => name).filter((name) => schemaNames.includes(name)));
  const needless = new Set(needlessAliasesIn(statement, columns));
  const tokens = statement.tokens.filter((token) => !needless.has(token));
  const values: (Value | undefined)[] = [];
  /** The dropped tokens since the last one that was kept. */
  let before: ScanToken[] = [];
  let name = 'value';
  let template = '';
  let previous: ScanToken | undefined;
  for (const token of tokens) {
    if (dropped.has(token)) {
      before.push(token);
      continue;
    }
    const { text, start, tokenName } = token;
    let word = text.startsWith('"') ? text : lowerAscii(text);
    const form = structural.get(start);
    if (isLiteral(token) && !form?.test(text)) word = `$${values.push(readValue(name, [...before, token]))}`;
    // The case of a date format decides the case of what it prints.
    else if (form === DATE_FORMAT) word = text;
    else if (tokenName === 'IDENT') word = aliases.get(identifierOf(text)) ?? word;
    else if (text === '!=') word = '<>';
    if (!isLiteral(token) && columns.has(identifierOf(text))) name = identifierOf(text);
    template += (previous && needsSpace(previous, token, statement) ? ' ' : '') + word;
    [previous, before] = [token, []];
  }
  return { text: template, values: values.every((each) => each !== undefined) ? values : undefined };
}

function needsSpace(previous: ScanToken, { text }: ScanToken, { calls }: Statement): boolean {
  if (['(', '[', '.', '::'].includes(previous.text) || [')', '[', ']', ',', '.', '::'].includes(text)) return false;
  if (text !== '(') return true;
  const isFunctionLike =
    previous.keywordName === 'COL_NAME_KEYWORD' && !/^(values|between|exists)$/i.test(previous.text);
  return !(
    isFunctionLike ||
    /^cast$/i.test(previous.text) ||
    calls.some(({ location }) => location === previous.start)
  );
}

/** The constants that are part of a query's shape, by location, and the tokens that would make equal queries differ. */
function constantsOf({ root, tokens }: Statement) {
  const structural = new Map<number | undefined, RegExp>();
  const dropped = new Set<ScanToken>();
  const locationOf = (node: Node | undefined) => fieldsOf(node, 'A_Const')?.location;
  const keep = (form: RegExp, ...nodes: (Node | undefined)[]) => {
    for (const node of nodes) structural.set(locationOf(node), form);
  };
  const indexAt = new Map(tokens.map(({ start }, index) => [start as number | undefined, index]));
  const literalFrom = (index: number) => tokens.findIndex((token, at) => at >= index && isLiteral(token));
  const drop = (from: number, to: number, only = (_: ScanToken) => true) => {
    for (const token of tokens.slice(from, to).filter(only)) dropped.add(token);
  };

  walk(root, {
    SelectStmt({ limitCount, limitOffset, groupClause = [], distinctClause = [], sortClause = [] }) {
      const sorts = sortClause.map((node) => fieldsOf(node, 'SortBy')?.node);
      keep(COUNT, limitCount, limitOffset, ...groupClause, ...distinctClause, ...sorts);
    },
    SubLink({ subLinkType, subselect }) {
      const [target] = fieldsOf(subselect, 'SelectStmt')?.targetList ?? [];
      if (subLinkType === 'EXISTS_SUBLINK') keep(ZERO_OR_ONE, fieldsOf(target, 'ResTarget')?.val);
    },
    FuncCall({ funcname, args = [] }) {
      const [index, form] = STRUCTURAL_ARGUMENTS.get(namesOf(funcname).at(-1) ?? '') ?? [];
      if (index !== undefined && form) keep(form, args[index]);
    },
    TypeName: ({ typmods = [] }) => keep(COUNT, ...typmods),
    WindowDef: ({ startOffset, endOffset }) => keep(COUNT, startOffset, endOffset),
    CoalesceExpr: ({ args = [] }) => keep(ZERO_OR_ONE, args.at(-1)),
    CaseExpr: ({ defresult }) => keep(ZERO_OR_ONE, defresult),
    CaseWhen: ({ result }) => keep(ZERO_OR_ONE, result),
    A_Expr({ kind, name, lexpr, rexpr }) {
      if (kind === 'AEXPR_NULLIF') keep(ZERO_OR_ONE, rexpr);
      if (['*', '/'].includes(namesOf(name).join())) keep(SCALE, lexpr, rexpr);
      // A list of literals is one placeholder, however long it is.
      const items = (kind === 'AEXPR_IN' && fieldsOf(rexpr, 'List')?.items) || [];
      const [first, last] = [items[0], items.at(-1)].map((node) => indexAt.get(locationOf(node)));
      if (first === undefined || last === undefined) return;
      const list = tokens.slice(first, literalFrom(last) + 1);
      if (list.every((token) => isLiteral(token) || token.text === ',' || token.text === '-') && list.length > 0) {
        drop(first, literalFrom(last));
      }
    },
    A_Const({ location }) {
      // The parser folds a minus sign into its number.
      const index = indexAt.get(location);
      if (index !== undefined && tokens[index]?.text === '-')
        drop(index, literalFrom(index), ({ text }) => text === '-');
    },
  });
  return { structural, dropped };
}

/** An alias can hold a value too, as `alice_total` does. It is kept only if it is very short, or made of known words. */
function aliasesFor({ invented, calls, types }: Statement, schemaNames: string[]): Map<string, string> {
  const known = new Set([...schemaNames, ...calls.flatMap(({ name }) => name), ...types.flat()]);
  const stem = (word: string) => word.replace(/(ies|es|s|e|y)$/, '');
  const stems = new Set([...PLAIN_WORDS, ...schemaNames.flatMap((name) => name.toLowerCase().split('_'))].map(stem));
  const inSchema = (part: string) => part.length >= 4 && [...stems].some((each) => each.includes(part));
  const isKnown = (word: string) => stems.has(stem(word)) || inSchema(stem(word));
  const isPlain = (alias: string) =>
    known.has(alias) || /^[a-z]{1,2}\d?$/.test(alias) || alias.split('_').every(isKnown);
  let number = 0;
  const fresh = (): string => (known.has(`alias${++number}`) ? fresh() : `alias${number}`);
  return new Map([...invented].filter((alias) => !isPlain(alias)).map((alias) => [alias, fresh()]));
}
