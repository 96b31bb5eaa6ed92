// A fork never repeats an effect by itself.
import type { Call } from '../../core/session/call.ts';
import type { FeatureRules } from '../../core/session/rulebook.ts';
import type { Session } from '../../core/session/state.ts';
import { callSignature } from '../../core/session/state.ts';
import { digestOf } from '../../values/digest.ts';
import { EVENTS } from './events.ts';
import { folds, forkOf, type Inherited } from './fold.ts';
import { WORDING } from './wording.ts';

/** The ledger's key for the forks of a family. An entry's id is `FORK_PREFIX` and the fork's. */
export const familyKey = (family: string) => digestOf(['forks', family]);
export const FORK_PREFIX = 'fork_';

/** In the first turn, every inherited effect. After it, those whose result the model has yet to be given. */
function guarded(session: Session, turnId: string, tool: string): Inherited[] {
  if (!session.identity.forkOf) return [];
  const isFirstTurn = turnId === session.turns.keys().next().value;
  return [...forkOf(session).inherited.values()].filter(
    ({ call, isElsewhere }) => call.tool === tool && call.actedAt !== undefined && (isElsewhere || isFirstTurn),
  );
}

const signatureOf = (tool: string, { args, raw = args }: Pick<Call, 'args' | 'raw'>) => callSignature(tool, raw);

export const rules: FeatureRules = {
  events: EVENTS,
  folds,
  wording: WORDING,

  *intercept(session, { id: callId, turnId }, { name: tool, alias }, check) {
    const same = guarded(session, turnId, tool).filter(
      ({ call }) => signatureOf(tool, call) === signatureOf(tool, check),
    );
    const done = same.findLast(({ call }) => call.label);
    if (done) yield { type: 'agent.effect_recalled', data: { callId, tool, origin: done.origin } };
    else if (same[0]) {
      const detail = `This call may already have taken effect, in session ${same[0].origin.split('/')[0]}. Say that a person must check it there.`;
      yield { type: 'agent.tool_refused', data: { callId, code: 'in_doubt', name: alias, detail } };
    }
    return same.length > 0;
  },

  // A model seldom writes the same arguments twice, so a person decides whether this is the same effect.
  reasonToHold(session, { tool, turnId }) {
    const calls = session.turns.get(turnId)?.calls ?? [];
    const earlier = guarded(session, turnId, tool).find(({ call, isElsewhere }) => isElsewhere || calls.includes(call));
    return earlier ? { reason: 'repeat', detail: `It may repeat ${earlier.origin}, from before this fork` } : null;
  },

  ledgerEntries: ({ ref }, { type, data, at }) =>
    type === 'agent.forked' ? [{ key: familyKey(data.family), id: FORK_PREFIX + ref.id, at, amounts: {} }] : [],
};
