// Look-ups whose arguments follow from what a turn has seen, and that a weak model would not think to make.
// They are chosen here and recorded, so a replay does not depend on how.

import { idsIn } from '../core/rules/look-up.ts';
import { type LookUp, mayLookUp } from '../core/rules/prerequisites.ts';
import type { Call } from '../core/session/call.ts';
import type { Manifest, ManifestTool } from '../core/session/manifest.ts';
import { callSignature, manifestOf, type Session, turnOf, unboundArgs } from '../core/session/state.ts';
import { isFree } from '../core/types/tool.ts';
import { isTelling, wordsOf } from '../memory/terms.ts';
import { isJsonObject, type Json, resultValue, stringsIn } from '../values/json.ts';

const MAX_ADDED_PER_TURN = 4;
const MAX_AT_ONCE = 2;
const READ_CHARS = 2000;
const RESULT_CHARS = 16_000;

/** A read that needs one argument from the model, or none. */
interface SimpleRead {
  tool: ManifestTool;
  key: string | undefined;
  /** Its argument names a record, as `orderId` does. */
  takesId: boolean;
  terms: Set<string>;
}

/** The kinds of private value by which a record can be searched for, and the word that a tool has for each. */
const SEARCHED_BY: Record<string, RegExp> = { PERSON: /name/i, EMAIL: /e-?mail/i, PHONE: /phone/i };
const ID_KEY = /(?:[a-z](?:Id|ID|Ref|Reference|Number|No|Code|Key)|[_-](?:id|ref|reference|number|no|code|key))$/;

const termsOf = (text: string) =>
  new Set(
    wordsOf(text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '))
      .filter(isTelling)
      .map(({ term }) => term),
  );
const meet = (terms: Iterable<string>, others: Set<string>) => [...terms].some((term) => others.has(term));

const simpleReads = new WeakMap<Manifest, SimpleRead[]>();

/** The simple reads that the harness may make. */
function simpleReadsOf(manifest: Manifest): SimpleRead[] {
  const known = simpleReads.get(manifest);
  if (known) return known;
  const reads = manifest.tools
    .filter((tool) => mayLookUp(tool) && isFree(tool))
    .flatMap((tool) => {
      const [key, another] = stringsIn(tool.inputSchema.required).filter((name) => !(name in tool.bind));
      return another
        ? []
        : { tool, key, takesId: ID_KEY.test(key ?? ''), terms: termsOf(`${tool.name} ${tool.description}`) };
    });
  simpleReads.set(manifest, reads);
  return reads;
}

export interface Leads {
  /** The part of the turn's message in which to find values to search by. Undefined if none is wanted. */
  searchIn?: string;
  lookUps(found: { kind: string; value: string }[]): LookUp[];
}

/** What the harness could look up before the model's next call, if anything. */
export function leadsOf(session: Session): Leads | undefined {
  const turn = turnOf(session);
  if (turn.round.length === 0 && !turn.mustCall) return undefined;
  const reads = simpleReadsOf(manifestOf(session));
  if (reads.length < 2 || turn.failures > 0 || turn.isEvent || turn.outcomeOf) return undefined;
  const room = MAX_ADDED_PER_TURN - turn.calls.filter(({ added }) => added !== undefined).length;
  if (room <= 0) return undefined;

  const input = turn.input.slice(0, READ_CHARS);
  const made = new Set(turn.calls.map((call) => callSignature(call.tool, unboundArgs(call))));
  const fresh = (lookUps: LookUp[]) =>
    lookUps.filter(({ tool, args }) => !made.has(callSignature(tool.name, args))).slice(0, Math.min(room, MAX_AT_ONCE));
  if (turn.calls.some(isFound)) {
    const links = fresh(turn.round.filter(isFound).flatMap((call) => linksFrom(session, call, reads, input)));
    return links.length > 0 ? { lookUps: () => links } : undefined;
  }

  const ids = idsIn(input).flatMap(({ text }) => (text.includes('@') ? [] : text));
  const missed = reads.filter(({ tool, takesId }) => takesId && turn.round.some((call) => isMiss(call, tool)));
  // With an id in hand, the model is first made to choose a tool for it.
  const hasNotLooked = turn.mustCall && (ids.length === 0 || turn.corrections > 1);
  if (missed.length === 0 && !hasNotLooked) return undefined;
  const [id, another] = ids;
  if (id === undefined) return { searchIn: input, lookUps: (found) => fresh(searchesFor(reads, found)) };
  return another ? undefined : { lookUps: () => fresh(readsOfId(manifestOf(session), reads, id, termsOf(input))) };
}

/**
 * The reads to try with an id: those for the kind of record that the message names, or else those its action requires.
 */
function readsOfId({ tools }: Manifest, reads: SimpleRead[], id: string, asked: Set<string>): LookUp[] {
  const byId = reads.filter(({ takesId }) => takesId);
  const named = byId.filter(({ key = '' }) => meet(termsOf(key.replace(ID_KEY, (end) => end.charAt(0))), asked));
  const required = tools
    .filter(({ name }) => meet(termsOf(name), asked))
    .flatMap(({ requires }) => requires.flatMap(({ anyOf }) => anyOf));
  const meant = named.length > 0 ? named : byId.filter(({ tool }) => required.includes(tool.name));
  return meant.map(({ tool, key = '' }) => ({ tool, args: { [key]: id } }));
}

export const isFound = ({ spec, result }: Call) =>
  spec !== undefined && spec.stage !== null && result?.isError === false;
const isMiss = ({ tool, result }: Call, { name }: ManifestTool) => tool === name && result?.isError === true;

/** For a message that gives no id: a search by each name or address in it, or else the lists of the subject's own records. */
function searchesFor(reads: SimpleRead[], found: { kind: string; value: string }[]): LookUp[] {
  const searches = found.flatMap(({ kind, value }) =>
    reads
      .filter(({ tool, key, takesId }) => key && !takesId && SEARCHED_BY[kind]?.test(`${key} ${tool.description}`))
      .map(({ tool, key = '' }) => ({ tool, args: { [key]: value } })),
  );
  if (searches.length > 0) return searches;
  return reads
    .filter(({ tool, key }) => !key && Object.keys(tool.bind).length > 0)
    .map(({ tool }) => ({ tool, args: {} }));
}

/**
 * The reads that take an id which a result gives, where the request calls for them: its words match the tool's and not
 * the result's, the model has already tried that tool with a wrong id, or the harness's own search has found one record.
 */
function linksFrom(session: Session, call: Call, reads: SimpleRead[], input: string): LookUp[] {
  const text = session.evidence.get(call.label)?.text ?? '';
  const linked = reads.filter(
    ({ tool, key, takesId }) => takesId && tool.name !== call.tool && text.includes(`"${key}"`),
  );
  if (linked.length === 0 || call.spec?.tier !== 'read' || text.length > RESULT_CHARS) return [];
  const asked = termsOf(input);
  const value = resultValue(text);
  const rows = Array.isArray(value)
    ? value
    : isJsonObject(value) && Object.keys(value).length === 1 && Object.values(value).find(Array.isArray);
  const record = rows ? rowMeant(rows, asked) : value;
  if (!isJsonObject(record)) return [];

  const { calls } = turnOf(session);
  const covered = termsOf(
    `${call.tool} ${Object.keys(record)
      .filter((key) => !ID_KEY.test(key))
      .join(' ')}`,
  );
  const open = [...asked].filter((term) => !covered.has(term));
  const ownKey =
    rows && call.added !== undefined && Object.keys(record).find((key) => linked.some((read) => read.key === key));
  return linked.flatMap(({ tool, key = '', terms }) => {
    const id = record[key];
    const isWanted = key === ownKey || meet(open, terms) || calls.some((each) => isMiss(each, tool));
    return isWanted && (typeof id === 'string' || typeof id === 'number') ? { tool, args: { [key]: id } } : [];
  });
}

/** The only row, or the only one that has a word of the request which the others lack. */
function rowMeant(rows: Json[], asked: Set<string>): Json | undefined {
  const named = rows.map(
    (row) => [...termsOf(stringsIn(row).join(' '))].filter((term) => asked.has(term) && !/^\d+$/.test(term)).length,
  );
  const most = Math.max(...named);
  return named.indexOf(most) === named.lastIndexOf(most) ? rows[named.indexOf(most)] : undefined;
}
