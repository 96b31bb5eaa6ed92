import { FORMULA, OPENING, PREAMBLE, SALUTATION } from './small-talk-phrases.ts';

/** Longer than any pleasantry, and a bound on the time the patterns take. */
const MAX_LENGTH = 500;

const QUESTION_MARK = /(?:[?？؟՞፧⁇⁈⁉‽\u037e]|(?<=[α-ώ]);)[!\s"'”»」)]*$|՞/;
const CLAUSE_BREAK =
  /[,;:!?¡¿()—–…\n，、。！？،؟।]|(?<!\b(?:mrs?|ms|dr|e\.g|i\.e))\.(?!\S)| - | but | (?:and|so) (?=(?:i|we|it|they|you|please|have a)\b)/i;

const IS_FORMULA = new RegExp(`^${FORMULA}(?: (?:and )?${FORMULA})?$`);
const GREETS = new RegExp(`^${SALUTATION} (.+)$`, 'i');
const OPENS = new RegExp(`^(?:${FORMULA} )?${OPENING}(?![a-z])`);
const LEADS_IN = new RegExp(`^${PREAMBLE}\\b`);
const NAME = /^(?:(?:Mrs?|Ms|Dr)\.? )?\p{Lu}[\p{Ll}'-]+(?: \p{Lu}[\p{Ll}'-]+)?$/u;

const OUTCOME =
  '(?:shipped|delivered|refunded|cancell?ed|approved|denied|processed|confirmed|completed|arrived|charged|issued|' +
  'updated|expired|failed|changed|placed|sent|paid|done)';
const FINITE = `(?:is|are|was|were|has|have|had|will|went|came|costs?|takes?|gets?|comes|arrives|ships|expires|qualifies|${OUTCOME})`;
const HAS_OUTCOME = new RegExp(`\\b(?:${OUTCOME}|yes|no|pending)\\b`, 'i');
const HAS_VERB = new RegExp(`\\b${FINITE}\\b`);
const SUBJECT = '(?:i|we|it|they|you|he|she|there|this|that|your|our|my|the|orders?)';
const STARTS_WITH_SUBJECT = new RegExp(`^(?:and |so )?${SUBJECT}\\b`);
const ASKS =
  /^(?:and |or |so |also )?(?:(?:for|to|in|on|at|with|from|by) )?(?:what|which|who|whom|whose|when|where|why|how|is|are|am|was|were|do|does|did|can|could|would|will|shall|should|may|might|have|has)\b/;
const REQUESTS = /\b(?:please|kindly|know|tell|give|send|show|provide|share|specify|clarify|need|you)\b(?<!not know)/;
/** From here on a clause only wonders, so its verbs state nothing. */
const WONDERING =
  /\b(?:if|whether|what|which|who|when|where|why|how|once|anything|that (?:is|are) (?:associated|linked|on)|you (?:have|are|would|may|used|placed))\b.*/;
/** Wording that presents what follows as true, even within a question or a request. */
const PRESUPPOSES = new RegExp(
  '\\b(?:because|now that|given that|seeing (?:that|as)|(?:did|do) you (?:know|reali[sz]e|notice) (?:that|your|the|we|you|it|i)|' +
    `(?:are|were) you aware|note that|(?:since|although|though|while|as) ${SUBJECT} (?:\\S+ ){0,3}${FINITE}|due to|` +
    `(?:i|we) (?:have |had )?(?:already |just )?${OUTCOME}|^(?:which|that) (?:has|was|were|have) (?:been |already )*${OUTCOME}$)\\b`,
);

function spelledOut(clause: string): string {
  return clause
    .toLowerCase()
    .replace(/\bcan(?:'t| not)/g, 'cannot')
    .replaceAll("won't", 'will not')
    .replaceAll("n't", ' not')
    .replaceAll("'m", ' am')
    .replaceAll("'re", ' are')
    .replaceAll("'ve", ' have')
    .replaceAll("'ll", ' will')
    .replaceAll("'d", ' would')
    .replace(/\b(it|that|there|what|here|how)'s/g, '$1 is');
}

const isName = (text: string) => NAME.test(text) && !HAS_OUTCOME.test(text);
const statesSomething = (words: string) => HAS_VERB.test(words.replace(WONDERING, '').replace(/\bto have\b/g, ''));

/** Whether a sentence asserts nothing about the world, and so needs no evidence. When in doubt, it is not. */
export function isSmallTalk(sentence: string): boolean {
  if (sentence.length > MAX_LENGTH) return false;
  const text = sentence
    .replaceAll('’', "'")
    .replace(/[*_`~]|\p{Extended_Pictographic}|\p{Emoji_Modifier}|\ufe0f|\u200d|\u064b/gu, '')
    .replace(/^[\s>#-]*(?:\d\d?[.)] )?/, '')
    .trim();
  const opensAt = text.indexOf('¿');
  if (opensAt > 0 && !isSmallTalk(text.slice(0, opensAt))) return false;
  const isQuestion = QUESTION_MARK.test(text);
  const clauses = text
    .split(CLAUSE_BREAK)
    .map((clause) => clause.replace(/\s+/g, ' ').trim())
    .filter((clause) => /[\p{L}\p{N}]/u.test(clause));

  let polite = false;
  let asking = false;
  let listing = false;
  let dangling = false;
  for (const [index, clause] of clauses.entries()) {
    const words = spelledOut(clause);
    if (PRESUPPOSES.test(words)) return false;
    const opening = OPENS.exec(words)?.[0];
    if (IS_FORMULA.test(words) || isName(GREETS.exec(clause)?.[1] ?? '')) polite = true;
    else if (isQuestion && ASKS.test(words)) [asking, listing, dangling] = [true, true, false];
    else if (opening) {
      const object = words.slice(opening.length);
      const confirms = /^(?:please|kindly) (?:confirm|verify)/.test(opening);
      if (!confirms && statesSomething(object)) return false;
      asking ||= !/thank|sorry|apolog|appreciate|welcome/.test(opening);
      // "Sorry for the 3-day delay" and "thanks for paying $50" carry a fact.
      if (!asking && /\d/.test(object)) return false;
      listing = REQUESTS.test(opening);
      [polite, dangling] = [true, false];
    } else if (LEADS_IN.test(words)) {
      if (statesSomething(words.replace(LEADS_IN, (lead) => (/you|there/.test(lead) ? 'if' : '')))) return false;
      dangling = !asking;
    } else if (!(polite && isName(clause))) {
      // What is left may be an item in a list of things asked for, or a question in another language.
      if (!listing && (!isQuestion || STARTS_WITH_SUBJECT.test(words))) return false;
      const isLoneQuestion = isQuestion && !listing && index === clauses.length - 1;
      if (!isLoneQuestion && (statesSomething(words) || (!listing && /\d/.test(words)))) return false;
      if (!isQuestion && /^(?:i|we|it|they|you|there)\b/.test(words)) return false;
    }
  }
  return isQuestion || !dangling;
}
