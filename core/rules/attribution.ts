// Which evidence a text rests on, worked out for a model that did not say.

import type { Claim } from '../../grounding/citations.ts';
import {
  isTelling,
  type Row,
  rowsIn,
  type Specific,
  sharedStems,
  specificsIn,
  stemsOf,
  unsupported,
} from '../../grounding/index.ts';
import { resultValue } from '../../values/json.ts';
import { manifestOf, type Session, toolOf, turnOf } from '../session/state.ts';
import { newestFirst } from './claims.ts';
import { isQuestion } from './review.ts';

/** Words are compared with this many pieces of evidence, and this much of each. Figures are sought in all of it. */
const COMPARED = { pieces: 20, chars: 20_000, json: 100_000 };
/** The share of a sentence's words that evidence from outside this turn must hold to support it. */
const MOST = 0.6;

/** Whether evidence came from the company's systems, its team or a file, and not from whoever is talking. */
export function isRecord({ evidence }: Session, label: string): boolean {
  const item = evidence.get(label);
  return (
    item !== undefined &&
    !item.isGuidance &&
    (item.kind !== 'input' || item.source !== undefined || item.tool !== undefined)
  );
}

export const recordsOf = (session: Session): string[] =>
  newestFirst(session).filter((label) => isRecord(session, label));

/** The parts of a piece of evidence that the model has seen, and the arguments of the call that fetched it. */
export function textsOf({ evidence }: Session, label: string): string[] {
  const { shown = [], args } = evidence.get(label) ?? {};
  return [...shown, ...(args ? [JSON.stringify(args)] : [])];
}

/** The rows of the first records that are JSON, and of an effect's arguments. */
export function recordRows(session: Session, labels: string[]): Row[] {
  return labels
    .filter((label) => isRecord(session, label))
    .slice(0, COMPARED.pieces)
    .flatMap((label) => {
      const { text = '', args, tool = '' } = session.evidence.get(label) ?? {};
      const isEffect = (toolOf(session, tool)?.tier ?? 'read') !== 'read';
      const isJson = text.length <= COMPARED.json && /^\s*[[{]/.test(text);
      return [...rowsIn(isJson && resultValue(text)), ...rowsIn(isEffect && args)];
    });
}

/** For each specific that one of the labels holds, the first such label. It reads no further than it must. */
export function holdersOf(session: Session, specifics: Specific[], labels: string[]): Map<Specific, string> {
  const holders = new Map<Specific, string>();
  let missing = specifics;
  for (const label of labels) {
    if (missing.length === 0) break;
    const left = new Set(unsupported(missing, textsOf(session, label)));
    for (const specific of missing) if (!left.has(specific)) holders.set(specific, label);
    missing = [...left];
  }
  return holders;
}

/** Whether most of a sentence's words are among these. */
export function isWordedLike(sentence: string, source: Set<string>): boolean {
  const stems = stemsOf(sentence);
  return stems.size > 0 && sharedStems(stems, source) >= stems.size * MOST;
}

/** The labels of the turn's own results, newest first. */
export function resultsOf(session: Session): string[] {
  const { calls, outcomeOf = '' } = turnOf(session);
  const outcome = session.calls.get(outcomeOf);
  const labels = [...(outcome ? [outcome] : []), ...calls].map(({ label }) => label);
  return labels.filter((label) => isRecord(session, label)).reverse();
}

/**
 * Labels each unlabelled statement with the records that hold its figures, dates, ids and quotations. A statement with
 * none of these is matched by its words, unless the audience's evidence is `strict`.
 */
export function attributed(session: Session, sentences: Claim[]): Claim[] {
  const records = recordsOf(session);
  const open = new Map(
    sentences
      .filter(({ text, evidence }) => records.length > 0 && evidence.length === 0 && !isQuestion(text))
      .map((sentence) => [sentence, specificsIn(sentence.text).filter(({ kind }) => kind !== 'name')]),
  );
  const holders = holdersOf(session, [...open.values()].flat(), records);
  const isStrict = manifestOf(session).audience.evidence === 'strict';
  const byWords = wordMatcher(session, records.slice(0, COMPARED.pieces));
  return sentences.map((sentence) => {
    const specifics = open.get(sentence);
    if (!specifics) return sentence;
    const held = [...new Set(specifics.flatMap((specific) => holders.get(specific) ?? []))];
    return {
      text: sentence.text,
      evidence: specifics.some(isTelling) || held.length > 0 || isStrict ? held : byWords(sentence.text),
    };
  });
}

function wordMatcher(session: Session, labels: string[]): (sentence: string) => string[] {
  let sources: { label: string; isFresh: boolean; stems: Set<string> }[] | undefined;
  return (sentence) => {
    const fresh = new Set(sources ? [] : resultsOf(session));
    sources ??= labels.map((label) => {
      const stems = stemsOf(textsOf(session, label).join('\n').slice(0, COMPARED.chars));
      return { label, isFresh: fresh.has(label), stems };
    });
    const own = stemsOf(sentence);
    const [best] = sources
      .filter(({ isFresh, stems }) => isFresh || isWordedLike(sentence, stems))
      .map(({ label, stems }) => ({ label, shared: sharedStems(own, stems) }))
      .sort((one, other) => other.shared - one.shared);
    return best?.shared ? [best.label] : [];
  };
}

/** The agent's earlier replies that passed, whose figures it may repeat. */
export function* verifiedIn({ turns }: Session): Generator<string> {
  for (const { reply } of turns.values()) if (reply?.verified && reply.grounding === 'cited') yield reply.text;
}
