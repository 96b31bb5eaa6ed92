// Replies that are well formed and well cited, and still do not do the job. The wording tests are English.

import type { Claim } from '../events.ts';
import { sharedStems, stemsOf } from '../grounding/index.ts';
import { resultValue, stringsIn } from '../json.ts';
import { LIMITS } from '../limits.ts';
import { manifestOf, type Session, turnOf } from '../state.ts';
import { clip } from '../text.ts';
import { lookUpsOf } from './look-up.ts';

/** With `retract`, nothing in the reply is worth keeping in the transcript. */
export type Problem = [code: string, message: string, retracts?: 'retract'];

const CANNOT =
  /\bI(?: do not|'m not able to| am not able to| am unable to|'m unable to| don't| cannot| can't)(?: currently| directly)? (?:have (?:\w+ )?(?:access|the ability|a way)|access|look up|query|retrieve|check|find|know\b)|\byou(?: can| could| should| will need to|'ll need to| may want to) (?:run|query|check) (?:the|this|a|your) (?:following |SQL )?(?:database|query|system)\b|\b(?:check|look it up in|query) the [\w ]{1,30} yourself\b/i;
const PROMISE =
  /^(?:\w+[,!] )?(?:(?:let me|I(?:'ll| will| am going to|'m going to))(?: now| first| go ahead and)? (?:check|look (?:up|into|that|it)|search|query|fetch|retrieve|run|find out|pull)|I(?:'m| am) (?:now )?(?:checking|looking (?:up|into|that|it)|searching))\b/i;
const PLEASE_WAIT = /^(?:just )?(?:one|a) (?:moment|second)|^please (?:wait|hold)|^hold on|^bear with me/i;
const ASKS = /\?|\b(?:send|give|tell|share|provide)\b.{0,20}\b(?:me|your|the)\b|\b(?:once|if|when) you\b/i;
const HOLLOW =
  /^(?:here (?:is|are) (?:the|your|what)[^.:\d]{0,60}:|I(?: have|'ve)? (?:found|retrieved|gathered) the (?:requested )?(?:information|data|results|details)(?: (?:that )?you (?:requested|asked for))?\.?)$/i;
const PLACEHOLDER = /\[(?:insert|your|customer name|placeholder)\b[^\]\n]{0,40}\]|\{\{\w+\}\}/i;

const DONE =
  'refunded|credited|cancell?ed|sent|e-?mailed|updated|changed|deleted|removed|issued|booked|submitted|processed|charged|paid|transferred|exchanged|scheduled|created|added';
const I_DID = new RegExp(
  `\\b(?:I|we)(?: have|'ve)?(?: (?:now|just|already|also|successfully|gone ahead and))* (?:${DONE})\\b`,
  'i',
);
const WAS_DONE = new RegExp(
  `\\b(?:has|have|is|are)(?: (?:now|just|successfully))*(?: been)?(?: successfully)? (?:${DONE}|on its way)\\b`,
  'i',
);
export const HEDGE = /\b(?:not|never|no|nothing|once|if|when|until|after|unless)\b|n't\b/i;
/** "I have sent it to a reviewer" speaks of the proposal, not of its effect. */
const OF_PROPOSAL = /\b(?:propos|review|approv|request|confirm)/i;
/** "I removed the greeting" speaks of the reply itself. */
const OF_TEXT =
  /\b(?:draft|text|wording|tone|greeting|paragraph|sentence|summary|list|table|query|code|below|above)\b/i;

const REPEATS = 4;

export function* substanceProblems(session: Session, text: string, claims: Claim[]): Generator<Problem> {
  const turn = turnOf(session);
  const sentences = claims.map((claim) => claim.text.replaceAll('’', "'"));
  const quote = (sentence: string) => JSON.stringify(clip(sentence, 200));

  // Declining is sometimes right, so the model is sent back for it only once.
  const hasReads = lookUpsOf(session).length > 0;
  const gaveUp =
    hasReads && turn.calls.length === 0 && turn.corrections === 0 && sentences.find((each) => CANNOT.test(each));
  if (gaveUp) yield ['punt', `You wrote ${quote(gaveUp)} without trying your tools. Use them if they can help.`];
  const last = sentences.findLast((each) => !PLEASE_WAIT.test(each)) ?? '';
  if (hasReads && PROMISE.test(last) && !ASKS.test(text)) {
    yield ['punt', `It ends with ${quote(last)}, but nothing runs after a reply. Make the call now.`];
  }

  const looped = sentences.find(
    (each, index) =>
      each.length > 20 && sentences.slice(index, index + REPEATS).filter((next) => next === each).length === REPEATS,
  );
  if (looped) yield ['flailing', `It repeats ${quote(looped)}.`];

  if (sentences.length > 0 && sentences.every((each) => HOLLOW.test(each)))
    yield ['no_substance', 'It announces an answer and gives none.'];
  // A template may be what was asked for, so this too is raised only once.
  const blank = turn.corrections === 0 && turn.calls.length > 0 && PLACEHOLDER.exec(text)?.[0];
  const isQuoted = (blank: string) => [...session.evidence.values()].some(({ text }) => text.includes(blank));
  if (blank && !isQuoted(blank)) yield ['no_substance', `It has a blank, ${quote(blank)}, in place of a value.`];

  const boast = sentences.find((each, index) => claimsUndoneWork(session, each, claims[index]?.evidence ?? []));
  if (boast) yield ['unperformed_action', `It says ${quote(boast)}, but no such action has run. Say what did happen.`];
}

/** Whether the pattern is asserted: outside quotation marks and questions, with no hedge before it in its clause. */
function asserts(sentence: string, pattern: RegExp): boolean {
  const match = sentence.endsWith('?') ? null : pattern.exec(sentence.replace(/["“][^"”]*["”]/g, ''));
  return match !== null && !HEDGE.test(match.input.slice(0, match.index).split(/[,;:]/).at(-1) ?? '');
}

export function claimsUndoneWork(session: Session, sentence: string, labels: string[]): boolean {
  const active = asserts(sentence, I_DID);
  if (!active && !asserts(sentence, WAS_DONE)) return false;
  const effects = manifestOf(session).tools.filter(({ tier }) => tier !== 'read');
  const tried = [...session.calls.values()].filter(({ spec }) => spec && spec.tier !== 'read');
  if (OF_PROPOSAL.test(sentence) && tried.some(({ status }) => status === 'proposed' || status === 'assessing'))
    return false;

  if (isReport(session, sentence, active)) return false;
  const cited = labels.flatMap((label) => session.evidence.get(label) ?? []);
  const hasRun = ({ name }: { name: string }) => session.succeeded.has(name);
  const mentioned = effects.filter(({ name }) => mentions(sentence, name));
  if (
    mentioned.some(hasRun) ||
    cited.some(({ kind, tool }) => kind !== 'proposal' && effects.some(({ name }) => name === tool))
  )
    return false;
  if (cited.some(({ kind }) => kind === 'proposal')) return true;
  // A sentence that names no tool may speak of any effect that has run.
  if (active) return mentioned.length > 0 || !(OF_TEXT.test(sentence) || effects.some(hasRun));
  // The passive may report a look-up, so it counts only where an action was asked for and no result is cited for it.
  const wasTried = mentioned.some(({ name }) => tried.some(({ tool }) => tool === name));
  const uncited = !cited.some(({ kind }) => kind === 'tool_result');
  return wasTried || (mentioned.length > 0 && uncited && turnOf(session).intent === 'action');
}

/** "We charged $20" beside `chargedCents`, or "it has been cancelled" beside that status, tells what a look-up found. */
function isReport(session: Session, sentence: string, isActive: boolean): boolean {
  if (isActive && (/\bI\b/.test(sentence) || /\b(?:have|now|just)\b|'ve/.test(sentence))) return false;
  const verbs = stemsOf(sentence.match(new RegExp(`\\b(?:${DONE})\\b`, 'gi'))?.join(' ') ?? '');
  return turnOf(session).calls.some(({ label, spec }) => {
    const text = spec?.tier === 'read' ? (session.evidence.get(label)?.text.slice(0, LIMITS.toolPageChars) ?? '') : '';
    const values = stringsIn(resultValue(text)).filter((value) => !value.includes(' '));
    return verbs.size > 0 && sharedStems(verbs, stemsOf(isActive ? text : values.join(' '))) === verbs.size;
  });
}

/** Whether the sentence has the first word of the tool's name, or the last, in some form. */
function mentions(sentence: string, tool: string): boolean {
  const words = tool
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter((word) => word.length > 3);
  const lower = sentence.toLowerCase();
  return [words[0], words.at(-1)].some((word) => word !== undefined && lower.includes(word.replace(/e?s?$/, '')));
}
