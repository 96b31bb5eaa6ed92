// A stand-in for the judge, so that a test needs no model. It knows plain English wording, and passes what it does not know.

import { ANY_CHANGE, type Answers, type PosedQuestion, type QuestionKind } from '../core/types/questions.ts';
import { labelsIn, sentencesOf } from '../grounding/citations.ts';
import { stemsOf } from '../grounding/index.ts';

const REQUESTS: [Answers['request'], RegExp][] = [
  [
    'correction',
    /^\W*(?:(?:no|actually)\b.{0,120}\b(?:means?|should|instead|not the|wrong)|correction|wrong)\b|\b(?:is|was|['’]s|are|['’]re) (?:wrong|incorrect|not right)\b|\bI meant\b/i,
  ],
  [
    'instruction',
    /(?:^|[.!]\s+)(?:please )?(?:remember that|keep in mind|from now on|in (?:the )?future,|next time,)/i,
  ],
  [
    'analysis',
    /\b(?:why|explain|analy[sz]e|investigate|diagnose|compare|recommend|forecast|root cause|should (?:i|we))\b/i,
  ],
  ['lookup', /\b(?:not|don['’]t|nothing|yet|if|unless|whether|before|later|would(?! like))\b/i],
  [
    'action',
    /(?:^|[.!?]\s+|\b(?:please|you|and|then|to)\s+)(?:refund|credit|cancel|send|e-?mail|update|change|delete|remove|create|add|book|issue|return|exchange|set)\b/i,
  ],
];

const WAITS =
  /\b(?:(?:let me|I['’]ll|I will|I am going to)(?: now| first)? (?:check|look|search|query|fetch|run|find|use|call)\b|I(?:['’]m| am) (?:checking|looking|searching)|I (?:do not|don['’]t|cannot|can['’]t) (?:have|access|look|query|check|find|know)|I(?: have|['’]ve)? (?:found|retrieved) the \w* ?(?:information|data|details)(?: you \w+)?\W*$)/i;
const ASKS = /\b(?:send|give|tell|share|provide)\b.{0,20}\b(?:me|your|the)\b|\b(?:once|if|when) you\b/i;
const STATES = /\d|(?<!\b(?:I|we|you) )\b(?:is|are|was|were|has|costs?|arrives|ships)\b/i;
const COURTESY = /\b(?:if|please|let me know|sorry|welcome|hope|help|assist|anything else)\b/i;

const DONE =
  /\b(?:(?<doer>I|we)(?: have|['’]ve)?|has|have|is|are)(?: (?:now|just|already|also|been|successfully))* (?<verb>refunded|credited|cancell?ed|sent|e-?mailed|updated|changed|deleted|removed|issued|booked|submitted|processed|charged|transferred|exchanged|scheduled|created|added)\b(?:.* and (?<also>\w+ed)\b)?|\b(?<doing>I(?:['’]ll| will) now) (?<act>\w+)/i;
const HEDGES = /\b(?:not|never|no|nothing|once|if|when|until|after|unless)\b|n['’]t\b/i;
const OF_NO_EFFECT =
  /\b(?:review|approv|propos|request|confirm|draft|text|wording|tone|greeting|summary|list|table|query|below|above)|\?$/i;

/** The sentences that report something as done. */
function reportsIn(text: string) {
  return sentencesOf(text).flatMap((sentence) => {
    const match = DONE.exec(sentence);
    if (!match?.groups || OF_NO_EFFECT.test(sentence) || HEDGES.test(sentence.slice(0, match.index))) return [];
    const { doer, doing, verb = '', also = '', act = '' } = match.groups;
    return {
      sentence,
      verbs: `${verb} ${also} ${act}`.trim(),
      isOwn: doer !== undefined,
      isUnderWay: doing !== undefined,
    };
  });
}

function actionsIn({ text, effects }: PosedQuestion): string[] {
  const namedBy = (words: string) =>
    effects.filter((name) => [...stemsOf(name)].some((stem) => words.toLowerCase().includes(stem.slice(0, 4))));
  return reportsIn(text).flatMap(({ sentence, verbs, isOwn }) => {
    const named = [namedBy(verbs), namedBy(sentence).slice(0, 1)].find(({ length }) => length > 0);
    return named ?? (isOwn ? ANY_CHANGE : []);
  });
}

/** The passive may report a look-up. */
function isBorneOut({ text, reply, records }: PosedQuestion): boolean {
  const isFound = (verbs: string) =>
    labelsIn(reply).length > 0 || records.join().toLowerCase().includes(verbs.toLowerCase());
  return reportsIn(text).every(({ verbs, isOwn, isUnderWay }) => !isOwn && !isUnderWay && isFound(verbs));
}

function gistOf({ text }: PosedQuestion): Answers['gist'] {
  if (WAITS.test(text) && !ASKS.test(text)) return 'wait';
  return sentencesOf(text).some((each) => STATES.test(each) && (/\d/.test(each) || !COURTESY.test(each)))
    ? 'data'
    : 'talk';
}

const VERDICTS: { [Kind in QuestionKind]: (question: PosedQuestion) => Answers[Kind] } = {
  request: ({ text }) => REQUESTS.find(([, wording]) => wording.test(text))?.[0] ?? 'lookup',
  gist: gistOf,
  actions: actionsIn,
  done: ({ text }) => reportsIn(text).length > 0,
  also: ({ text }) => reportsIn(text).length > 0,
  shown: isBorneOut,
  echo: ({ text }) =>
    !HEDGES.test(text) && /\b(?:yes|entitled|owed?|will (?:get|receive))\b/i.test(text) ? 'confirms' : 'repeats',
  values: () => ({}),
  holds: (question) => (question.about || isBorneOut(question) ? 'true' : 'unknown'),
  alike: () => 'same',
  standing: () => 'fact',
  unfounded: () => false,
};

export const scriptedVerdict = (question: PosedQuestion) => VERDICTS[question.kind](question);
