// Whether a reply says of its evidence what the evidence says.

import { withoutCitations } from '../../grounding/citations.ts';
import { crossingIn, differencesIn, formFor, type Row } from '../../grounding/index.ts';
import type { Finding } from '../../privacy/finding.ts';
import { LIMITS } from '../../values/limits.ts';
import type { Session } from '../session/state.ts';
import { recordRows, recordsOf } from './attribution.ts';
import { newestFirst } from './claims.ts';
import { ask, demand, type Findings, gistOf, isQuestion, type Problem, quote, type Review } from './review.ts';

/** The most evidence that the judge is shown. */
const EVIDENCE_CHARS = 40_000;

const contradiction = (message: string): Problem => ({ code: 'contradicts_evidence', message });

/** The rows of the records that the reply cites, and then those of the other records, newest first. */
function rowsOf({ session, claims }: Review): Row[] {
  const newest = recordsOf(session);
  const cited = new Set(claims.flatMap(({ evidence }) => evidence));
  return recordRows(session, [
    ...newest.filter((label) => cited.has(label)),
    ...newest.filter((label) => !cited.has(label)),
  ]);
}

/** Finds two records whose values the reply has swapped. An offer to swap them is not a fault. */
export function* crossedValues(review: Review): Findings {
  const { session, claims } = review;
  const rows = recordRows(session, [...new Set(claims.flatMap(({ evidence }) => evidence))]);
  const sentences = claims.map(({ text }) => text);
  const crossing = rows.length > 1 && crossingIn(withoutCitations(review.text), sentences, rows);
  if (!crossing || ['talk', 'wait'].includes((yield* gistOf(review, [crossing.text])) ?? '')) return;
  yield contradiction(
    `It gives ${crossing.names.map(quote).join(' and ')} each other's values. Check them against the records.`,
  );
}

export function* wrongMeaning(review: Review): Findings {
  const { session, sentences } = review;
  const statements = sentences.flatMap(({ text }) => (isQuestion(text) ? [] : text));
  if (statements.length > 0 && !review.draft.output && (yield* misreadFields(review, statements))) return;
  const question = { kind: 'unfounded', ...shownOf(session) } as const;
  // A weak judge may fail to answer so wide a question. The reply then passes if the judge finds it mere talk.
  if ((yield* ask(review, question)) === undefined && (yield* gistOf(review, statements)) === 'talk') return;
  const fault = yield* demand(review, question);
  if (!fault) return;
  // The correction quotes the reply's sentence, because the judge's own words could be anything.
  const named = sentences.find(({ text }) => fault.includes(text.slice(0, 40)) && text.length > 10);
  const what = named ? quote(named.text) : 'It';
  yield {
    code: 'unfounded',
    message: `${what} says more than the results and your instructions do. Keep to what they say.`,
  };
}

function* misreadFields(review: Review, statements: string[]): Findings<boolean> {
  const rows = rowsOf(review);
  const form = formFor(withoutCitations(review.text), rows);
  if (Object.keys(form.fields).length === 0) return false;
  const read = (yield* demand(review, { kind: 'values', fields: form.fields })) ?? {};
  for (const difference of differencesIn(read, form, rows)) {
    if ('swapped' in difference) {
      yield contradiction(`It has ${difference.swapped.join(' and ')} the wrong way round.`);
      return true;
    }
    const { key, value, read: words } = difference;
    const text = words && statements.find((each) => each.toLowerCase().includes(words.toLowerCase()));
    if ((words !== undefined && !text) || isMarked(review.session, value)) continue;
    const about = JSON.stringify({ [key]: value });
    const holds = yield* demand(review, { kind: 'holds', about, text });
    // A weak judge is slow to say "false", and takes synonyms for conflicts. So each answer checks the other.
    const isRival =
      holds === 'unknown' && words && (yield* demand(review, { kind: 'alike', about, text: words })) === 'conflict';
    if (holds !== 'false' && !isRival) continue;
    if ((yield* ask(review, { kind: 'standing', about: words ?? key })) === 'option') continue;
    yield contradiction(`${text ? quote(text) : 'It'} does not fit the record, which has ${about}.`);
    return true;
  }
  return false;
}

/** Whether a tool marked this value as private. A marked boolean could not be masked once taken out of its result. */
function isMarked({ masks, evidence }: Session, value: unknown): boolean {
  const holds = (label: string, { start, end }: Finding) =>
    evidence.get(label)?.text.slice(start, end) === String(value);
  return [...masks.marked].some(([label, found]) => found.some((each) => holds(label, each)));
}

/** The newest evidence that fits. Where some is left out, the judge can only be asked for a contradiction. */
function shownOf(session: Session): { labels: string[]; isPartial?: true } {
  const labels: string[] = [];
  let [room, isPartial] = [EVIDENCE_CHARS, false];
  for (const label of newestFirst(session)) {
    const { text = '', shown, isGuidance } = session.evidence.get(label) ?? {};
    if (isGuidance) continue;
    room -= Math.min(text.length, LIMITS.toolPageChars);
    isPartial ||= room < 0 || (shown?.size ?? 0) > 1;
    if (room < 0) break;
    labels.push(label);
  }
  return { labels: labels.reverse(), ...(isPartial && { isPartial }) };
}
