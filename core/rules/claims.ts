import { z } from 'zod';
import type { Claim } from '../../grounding/citations.ts';
import { withoutCitations } from '../../grounding/citations.ts';
import { type Specific, specificsIn, unsupported } from '../../grounding/index.ts';
import { isJsonObject, type Json } from '../../values/json.ts';
import { clip } from '../../values/text.ts';
import { manifestOf, type Session, toolOf } from '../session/state.ts';

/** The texts of the labelled evidence, with the arguments of effects, and then the instructions and the time. */
export function* sourcesOf(session: Session, labels: Iterable<string>): Generator<string> {
  for (const label of labels) {
    const item = session.evidence.get(label);
    if (item) yield* item.shown;
    if (item?.args && isEffect(session, item.tool)) yield JSON.stringify(item.args);
  }
  yield manifestOf(session).instructions;
  yield session.turn?.moment ?? '';
}

function isEffect(session: Session, tool = ''): boolean {
  return (toolOf(session, tool)?.tier ?? 'read') !== 'read';
}

export function newestFirst(session: Session): string[] {
  return [...session.evidence.keys()].reverse();
}

/**
 * The specifics that the labels do not support. A claim may repeat a read's arguments, but an amount, id or quotation
 * only if it also occurs elsewhere in the session: otherwise the model could write its own evidence.
 */
export function unsupportedBy(session: Session, specifics: Specific[], labels: string[]): Specific[] {
  const missing = unsupported(specifics, sourcesOf(session, labels));
  if (missing.length === 0) return missing;
  const asked = labels.map((label) => JSON.stringify(session.evidence.get(label)?.args ?? {}));
  const notAsked = unsupported(missing, asked);
  const echoes = missing.filter((each) => !notAsked.includes(each) && each.kind !== 'date' && each.kind !== 'count');
  const { subject, metadata } = session.identity;
  const unbound = unsupported(echoes, [JSON.stringify([subject, metadata])]);
  return [...notAsked, ...unsupported(unbound, sourcesOf(session, newestFirst(session)))];
}

/** Names the figures, ids and quotations of a claim that the evidence it cites does not hold. */
export function unsupportedIn(session: Session, { text, evidence }: Claim, alsoIn: string[] = []): string | null {
  const missing = unsupportedBy(session, specificsIn(withoutCitations(text)), [...evidence, ...alsoIn]);
  if (missing.length === 0) return null;
  const listed = missing.slice(0, 5).map((specific) => JSON.stringify(clip(specific.text, 80)));
  return `${listed.join(', ')} ${missing.length > 1 ? 'do' : 'does'} not occur in ${evidence.slice(0, 10).join(', ')}.`;
}

export const citedClaims = z
  .array(z.object({ text: z.string().trim().min(1), evidence: z.array(z.string()).min(1) }))
  .min(1)
  .max(500);

/** Prose that is bound for a document must come as cited claims, each borne out by its evidence. */
export function claimsProblem(
  session: Session,
  value: Json | undefined,
): { code: 'no_structured_output' | 'unknown_evidence' | 'unsupported_claim'; detail: string } | null {
  const { data: claims } = citedClaims.safeParse(isJsonObject(value) ? value.claims : value);
  if (!claims) {
    const detail = '400 NoStructuredOutput. Expected a list of claims, each { "text": "…", "evidence": ["e2"] }.';
    return { code: 'no_structured_output', detail };
  }
  const unknown = claims.flatMap(({ evidence }) => evidence).find((label) => !session.evidence.has(label));
  if (unknown !== undefined) return { code: 'unknown_evidence', detail: `Nothing has the label ${clip(unknown, 50)}.` };
  const detail = claims.map((claim) => unsupportedIn(session, claim)).find(Boolean);
  return detail ? { code: 'unsupported_claim', detail } : null;
}
