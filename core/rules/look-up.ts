// An answer about the company's records must rest on a look-up.
import type { RefusalCode } from '../codes.ts';
import type { Claim } from '../events.ts';
import { sharedStems, specificsIn, stemsOf, unsupported } from '../grounding/index.ts';
import { isJsonObject, stringsIn } from '../json.ts';
import type { ManifestTool } from '../manifest.ts';
import { manifestOf, type Session, turnOf } from '../state.ts';
import { holdersOf, isRecord, isWordedLike, recordsOf } from './attribution.ts';
import { isStatement } from './statements.ts';

/** A request shows what it is about early, and the rest may be a long paste. */
const READ_CHARS = 2000;
/** Fewer words than this only acknowledge a message, unless it was a question. */
const FEWEST_WORDS = 3;
/** What the agent can or will do is no statement about a record. In another language, it costs a look-up. */
const OF_ITSELF = /^(?:[\w ]{1,20}[,!] )?I(?:['’]ll| will| can|['’]m| am| cannot| do not| don['’]t)\b/i;

/** Unless it goes on to one: "I can see that it has shipped". */
const REPORTS = /\b(?:that|has|is|was|were|been)\b|\bit['’]s\b/i;

/** Such as covid19, python3 and base64. */
const NUMBERED_WORD = /^\p{Lu}?\p{Ll}{3,}\d{1,2}\p{Ll}*$/u;

/** What could name a record. */
export const idsIn = (text: string) =>
  specificsIn(text).filter(({ kind, text }) => kind === 'id' && !NUMBERED_WORD.test(text));

/** Those that read the company's systems, and not the agent's memory. */
export const lookUpsOf = (session: Session): ManifestTool[] =>
  manifestOf(session).tools.filter(({ tier, stage }) => tier === 'read' && stage !== null);

const FORBIDDING = new Set<RefusalCode | undefined>([
  'policy_denied',
  'recipient_not_allowed',
  'missing_binding',
  'shadow_mode',
  'budget_exhausted',
]);

/** A call that failed, or that a rule forbade, has told the model something too. */
export function hasTriedTools(session: Session): boolean {
  const { calls, outcomeOf } = turnOf(session);
  return (
    outcomeOf !== undefined ||
    calls.some(({ spec, refusedAs }) => (spec ? spec.stage !== null : FORBIDDING.has(refusedAs)))
  );
}

/** `claims` is the reply with its attributions, and `cites` whether the model wrote any label. */
export function lacksLookUp(session: Session, claims: Claim[], cites: boolean): boolean {
  const turn = turnOf(session);
  if (turn.isEvent || lookUpsOf(session).length === 0 || hasTriedTools(session)) return false;
  const { instructions, skills, audience } = manifestOf(session);
  const told = [instructions, skills?.prompt ?? '', turn.moment ?? ''];
  const input = turn.input.slice(0, READ_CHARS);
  const isQuestion = /[?？؟]/.test(input);
  const statements = claims.filter(
    ({ text }) =>
      isStatement(text) &&
      (!OF_ITSELF.test(text) || REPORTS.test(text) || specificsIn(text).some(({ kind }) => kind !== 'id')),
  );
  const isAnswer = ({ text }: Claim) =>
    isQuestion || stemsOf(text).size >= FEWEST_WORDS || text.split(' ').length >= FEWEST_WORDS;

  const ids = unsupported(idsIn(input), told);
  const namesNewRecord = holdersOf(session, ids, recordsOf(session)).size < ids.length;
  if (turn.corrections === 0 && asksNeedlessly(session, claims, namesNewRecord)) return true;
  if (statements.length === 0) return false;
  if (namesNewRecord && statements.some(isAnswer)) return true;
  if (statements.some(({ evidence }) => evidence.some((label) => isRecord(session, label)))) return false;

  const figures = statements.flatMap(({ text }) => specificsIn(text)).filter(({ kind }) => kind !== 'quotation');
  const unfounded = unsupported(figures, told);
  if (unsupported(unfounded, [turn.input]).some(({ kind }) => kind !== 'count')) return true;
  const known = stemsOf([...told, isQuestion ? '' : input].join('\n'));
  const isFromInstructions =
    figures.length > 0 ? unfounded.length === 0 : isWordedLike(statements.map(({ text }) => text).join(' '), known);
  if (isFromInstructions) return false;
  if (isQuestion || (audience.evidence !== 'session_context' && !cites)) return true;
  return statements.some(isAnswer) && sharedStems(stemsOf(input), subjectsOf(session)) > 0;
}

/** Whether it asks for a look-up's argument, though the message gave an id or the subject's records can be listed. */
function asksNeedlessly(session: Session, claims: Claim[], namesNewRecord: boolean): boolean {
  const needs = lookUpsOf(session).map(({ inputSchema, bind }) => ({
    isBound: Object.keys(bind).length > 0,
    names: stringsIn(inputSchema.required).filter((name) => !(name in bind)),
  }));
  const canList =
    turnOf(session).intent !== 'chat' && needs.some(({ isBound, names }) => isBound && names.length === 0);
  if (!namesNewRecord && !(canList && recordsOf(session).length === 0)) return false;
  const wanted = stemsOf(needs.flatMap(({ names }) => names).join(' '));
  const isAbout = (text: string) => sharedStems(stemsOf(text), wanted) > 0;
  return (
    (namesNewRecord || isAbout(turnOf(session).input.slice(0, READ_CHARS))) &&
    claims.some(({ text }) => !isStatement(text) && isAbout(text))
  );
}

/** What the agent's records are about, by the names of its tools, their arguments, and the schemas that it was shown. */
function subjectsOf(session: Session): Set<string> {
  const names = manifestOf(session)
    .tools.filter(({ tier, stage }) => tier !== 'read' || stage !== null)
    .flatMap(({ name, inputSchema: { properties } }) => [
      name,
      ...Object.keys(isJsonObject(properties) ? properties : {}),
    ]);
  const schemas = turnOf(session).primed.flatMap(({ kind, text }) => (kind === 'schema' ? text : []));
  return stemsOf([...names, ...schemas].join(' '));
}
