// Where a piece of evidence came from, one link at a time.

import { predecessorsOf } from '../core/rules/sequence.ts';
import type { Call } from '../core/session/call.ts';
import type { Session } from '../core/session/state.ts';
import { BridleError } from '../values/errors.ts';
import { clip } from '../values/text.ts';
import { OVERVIEW_LIMITS, type TracedEvidence } from './overviews.ts';

/** A shorter value occurs by chance. */
const MIN_TRACED_CHARS = 3;
const MAX_TRACED_ARGUMENTS = 20;

export function traceEvidence(session: Session, label: string): Omit<TracedEvidence, 'event'> {
  const found = session.evidence.get(label);
  if (!found) throw new BridleError('not_found', `This session has no evidence ${label}`);
  const { text, shown: _, isGuidance: __, ...item } = found;
  const call = [...session.calls.values()].find((each) => each.label === label);
  const turn = call ? session.turns.get(call.turnId) : [...session.turns.values()].find((each) => each.label === label);
  return {
    ...item,
    text: clip(text, OVERVIEW_LIMITS.evidenceChars),
    truncated: text.length > OVERVIEW_LIMITS.evidenceChars,
    askedBy: turn ? { actor: turn.actor, label: turn.label } : null,
    restsOn: call ? groundsOf(session, call, item.seq) : [],
  };
}

function groundsOf(session: Session, call: Call, before: number): TracedEvidence['restsOn'] {
  const earlier = [...session.evidence.values()].filter(({ seq }) => seq < before);
  const reasons = new Map<string, string[]>(earlier.map(({ label }) => [label, []]));
  for (const { label } of call.spec ? predecessorsOf(session, call.spec, call.args) : [])
    reasons.get(label)?.push(`${call.tool} requires it`);
  for (const label of call.justification?.evidence ?? []) reasons.get(label)?.push('the proposal cited it');
  for (const [name, value] of Object.entries(call.args).slice(0, MAX_TRACED_ARGUMENTS)) {
    if (typeof value === 'object' || typeof value === 'boolean' || `${value}`.length < MIN_TRACED_CHARS) continue;
    const first = earlier.find(({ text }) => text.includes(`${value}`));
    if (first) reasons.get(first.label)?.push(`${name} first occurs there`);
  }
  return [...reasons].flatMap(([label, why]) => (why.length > 0 ? { label, because: why.join('; ') } : []));
}
