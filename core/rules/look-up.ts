// An answer about the company's records must rest on a look-up.

import type { Claim } from '../../grounding/citations.ts';
import { isTelling, sharedStems, specificsIn, stemsOf, unsupported } from '../../grounding/index.ts';
import { isJsonObject, stringsIn } from '../../values/json.ts';
import { instructionsOf } from '../prompt/text.ts';
import type { ManifestTool } from '../session/manifest.ts';
import { RUN_PROCEDURE } from '../session/procedures.ts';
import { manifestOf, type Session, turnOf } from '../session/state.ts';
import type { RefusalCode } from '../types/codes.ts';
import { holdersOf, isRecord, isWordedLike, recordsOf, verifiedIn } from './attribution.ts';
import { newestFirst } from './claims.ts';
import { ask, asksForAction, type Findings, gistOf, isQuestion, type Problem, type Review } from './review.ts';

/** Only the start of a request is read: that shows its topic, and the rest may be a long paste. */
const READ_CHARS = 2000;
/** A reply with fewer words than this only acknowledges a message, unless the message was a question. */
const FEWEST_WORDS = 3;
const MAX_NAMED = 5;

/** People often type a question without its mark. */
const QUESTION_OPENING =
  /^\W*(?:what|which|whose?|how|(?:when|where|why) (?:is|are|was|were|do|does|did|will|can|has|have)|welche[mnrs]?|wie ?viele?|quel(?:le)?s?|combien|cu[aá](?:l|nt)\p{L}*|qua(?:l[ei]?|is|nt[aeio]s?))(?!\p{L})/iu;

/** Such as covid19, python3 and base64. */
const NUMBERED_WORD = /^\p{Lu}?\p{Ll}{3,}\d{1,2}\p{Ll}*$/u;

/** What could name a record. */
export const idsIn = (text: string) =>
  specificsIn(text).filter(({ kind, text }) => kind === 'id' && !NUMBERED_WORD.test(text));

/** The tools that read the company's systems, as opposed to the agent's memory. */
export const lookUpsOf = (session: Session): ManifestTool[] =>
  manifestOf(session).tools.filter(({ tier, stage }) => tier === 'read' && stage !== null);

const FORBIDDING = new Set<RefusalCode | undefined>([
  'policy_denied',
  'recipient_not_allowed',
  'missing_binding',
  'shadow_mode',
  'budget_exhausted',
]);

/**
 * Whether the turn has tried a tool. A call that failed or was forbidden counts, as it too told the model something.
 */
export function hasTriedTools(session: Session): boolean {
  const { calls, outcomeOf } = turnOf(session);
  return (
    outcomeOf !== undefined ||
    calls.some(({ spec, refusedAs }) => (spec ? spec.stage !== null : FORBIDDING.has(refusedAs)))
  );
}

export const isBrief = (text: string) =>
  stemsOf(text).size < FEWEST_WORDS && text.split(' ').length < FEWEST_WORDS && !/\d/.test(text);

export function noLookUp(session: Session, intended?: string): Problem {
  const names = lookUpsOf(session).map(({ alias }) => alias);
  const call = names.length > MAX_NAMED ? 'a tool call' : `a call of ${names.join(' or ')}`;
  const message = `Look it up first. Answer with only ${call}, and write no text.`;
  return { code: 'no_look_up', message, retracts: true, isFinal: true, intended };
}

export function* lookUpProblems(review: Review): Findings {
  const { session, claims, draft } = review;
  const { isEvent, corrections } = turnOf(session);
  const named = !draft.output && (yield* unmadeCall(review));
  if (!isEvent && lookUpsOf(session).length > 0 && !hasTriedTools(session) && (yield* lacksLookUp(review))) {
    return yield noLookUp(session, named || (yield* reportedEffect(review)));
  }
  if (named) {
    const message = `You have not called ${named}. Answer with only that call, and write no text before it. Only if the request or your instructions forbid it, say why.`;
    return yield { code: 'unmade_call', message, retracts: true, isFinal: true };
  }
  // Declining is sometimes right, so the model is sent back for it only once.
  const isOwnWords = claims.every(({ text, evidence }) => evidence.length === 0 && !isQuestion(text));
  if (draft.output || lookUpsOf(session).length === 0 || corrections > 0 || !isOwnWords || isBrief(review.text)) return;
  if ((yield* gistOf(review, textsOf(claims))) !== 'wait') return;
  yield {
    code: 'punt',
    message: 'It gives no answer, and nothing runs after a reply. Use your tools now, if they can help.',
  };
}

const textsOf = (claims: Claim[]) => claims.map(({ text }) => text);

/** A tool that the reply says by name that it will use. One with an effect counts only where an action was asked for. */
function* unmadeCall(review: Review): Findings<string | undefined> {
  const { session, sentences } = review;
  const { calls, input } = turnOf(session);
  if (sentences.some(({ text }) => isQuestion(text))) return undefined;
  const made = new Set([...calls, ...session.background].flatMap(({ wire, deferred }) => (deferred ? [] : wire.name)));
  for (const { alias, tier } of manifestOf(session).tools) {
    const naming = alias.includes('_') && !made.has(alias) && !input.includes(alias);
    const about = naming ? textsOf(sentences).filter((text) => text.includes(alias)) : [];
    if (about.length === 0) continue;
    if (tier === 'read' ? (yield* gistOf(review, about)) === 'wait' : yield* asksForAction(review)) return alias;
  }
  return undefined;
}

/** The effect, if any, that a reply reports before any look-up. The model is reminded of it after the look-up. */
function* reportedEffect(review: Review): Findings<string | undefined> {
  const { tools, checks } = manifestOf(review.session);
  if (!checks?.includes('actions') || tools.every(({ tier }) => tier === 'read')) return undefined;
  const names = (yield* ask(review, { kind: 'actions' })) ?? [];
  const tool = tools.find(({ name }) => names.includes(name));
  return tool && (yield* asksForAction(review)) ? tool.alias : undefined;
}

function* lacksLookUp(review: Review): Findings<boolean> {
  const { session, claims } = review;
  const turn = turnOf(session);
  const { audience } = manifestOf(session);
  const told = [instructionsOf(session), turn.moment ?? ''];
  const input = turn.input.slice(0, READ_CHARS);
  const asks = /[?？؟]/.test(input) || QUESTION_OPENING.test(input);
  const statements = claims.filter(({ text }) => !isQuestion(text));
  const isAnswer = asks || statements.some(({ text }) => !isBrief(text));
  const statesData = function* (): Findings<boolean> {
    const gist = (yield* gistOf(review, textsOf(statements))) ?? 'data';
    return gist === 'data' || (gist === 'wait' && turn.corrections === 0 && statements.length === claims.length);
  };

  const ids = unsupported(idsIn(input), [...told, ...(turn.ownIds ?? [])]);
  const namesNewRecord = holdersOf(session, ids, recordsOf(session)).size < ids.length;
  if (turn.corrections === 0 && asksNeedlessly(session, claims, namesNewRecord)) return true;
  // The model set out to look it up, and gave up before any tool ran.
  const gaveUp = turn.calls.some(({ wire }) => wire.name === RUN_PROCEDURE) && statements.length === claims.length;
  if (gaveUp) return true;
  if (namesNewRecord && isAnswer) return yield* statesData();
  if (statements.some(({ evidence }) => evidence.some((label) => isRecord(session, label)))) return false;

  const figures = statements.flatMap(({ text }) => specificsIn(text)).filter(isTelling);
  const unfounded = unsupported(figures, told);
  const said = newestFirst(session).flatMap((label) => [...(session.evidence.get(label)?.shown ?? [])]);
  if (unsupported(unfounded, [...said, ...verifiedIn(session)]).some(({ kind }) => kind !== 'count')) return true;
  const known = stemsOf([...told, asks ? '' : input].join('\n'));
  const isFromInstructions =
    figures.length > 0 ? unfounded.length === 0 : isWordedLike(textsOf(statements).join(' '), known);
  if (isFromInstructions) return false;
  const isOfRecords =
    asks ||
    audience.evidence !== 'session_context' ||
    (isAnswer && sharedStems(stemsOf(input), subjectsOf(session)) > 0);
  return isOfRecords && (yield* statesData());
}

/** Whether the reply asks for a look-up's argument, though the message gave an id or the records can be listed. */
function asksNeedlessly(session: Session, claims: Claim[], namesNewRecord: boolean): boolean {
  const needs = lookUpsOf(session).map(({ inputSchema, bind }) => ({
    isBound: Object.keys(bind).length > 0,
    names: stringsIn(inputSchema.required).filter((name) => !(name in bind)),
  }));
  const canList = needs.some(({ isBound, names }) => isBound && names.length === 0) && recordsOf(session).length === 0;
  const wanted = new Set(needs.flatMap(({ names }) => names));
  // If the look-ups take several arguments, the reply may be asking for one that the message did not give.
  if (!canList && !(namesNewRecord && wanted.size === 1)) return false;
  const isAbout = (text: string) => sharedStems(stemsOf(text), stemsOf([...wanted].join(' '))) > 0;
  return (
    (namesNewRecord || isAbout(turnOf(session).input.slice(0, READ_CHARS))) &&
    claims.some(({ text }) => isQuestion(text) && isAbout(text))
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
