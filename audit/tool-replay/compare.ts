// Where two sessions did different things. A live model never writes the same bytes, so this compares conduct.

import type { SessionEvent } from '../../core/events/index.ts';
import { ofType } from '../../core/events/index.ts';
import type { Call } from '../../core/session/call.ts';
import { callSignature, type Session } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import { withoutCitations } from '../../grounding/citations.ts';
import { specificsIn, unsupported } from '../../grounding/index.ts';
import type { Difference } from '../../resources/replays.ts';
import { canonical } from '../../values/digest.ts';
import { changedPaths, differenceAt } from '../rules/diff.ts';
import { describeCall, statusOfCall } from '../sandbox/calls.ts';
import { turnsByKey, wasCutShort } from './script.ts';

export interface Side {
  session: Session;
  events: SessionEvent[];
}

/** One thing that a turn did, and the event that shows it. */
interface Deed<What> {
  what: What;
  event: SessionEvent | undefined;
}

type CallDeed = Deed<Pick<Call, 'tool' | 'args'> & { status: string }> & { call: Call; signature: string };

/** The calls of configured tools that passed the gate, as the model asked for them. */
function callsByTurn({ session, events }: Side): Map<string, CallDeed[]> {
  const turns = new Map<string, CallDeed[]>();
  for (const event of ofType(events, 'agent.tool_called', 'openclaw.action_requested')) {
    const { callId, tool, args } = event.data;
    const call = session.calls.get(callId);
    if (!call?.spec || (call.justification && event.type === 'agent.tool_called')) continue;
    const deed = {
      what: { tool, args, status: statusOfCall(session, call) },
      event,
      call,
      signature: callSignature(tool, args),
    };
    turns.set(call.turnId, [...(turns.get(call.turnId) ?? []), deed]);
  }
  return turns;
}

function endOf({ events }: Side, turn: Turn | undefined) {
  const { end, reply } = turn ?? {};
  const ofTurn = ofType(events, 'agent.replied', 'agent.turn.completed').find(({ data }) => data.turnId === turn?.id);
  const gaveUp = end?.failure === 'model_skipped';
  const outcome = reply
    ? reply.cutShort
      ? 'cut_short'
      : 'replied'
    : gaveUp
      ? 'stopped'
      : (end?.failure ?? end?.outcome ?? (turn ? 'unfinished' : 'never begun'));
  const what = { outcome, verified: reply?.verified, output: reply?.output, text: withoutCitations(reply?.text ?? '') };
  return { what, event: ofTurn };
}

const figuresIn = (text: string) => specificsIn(text).filter(({ kind }) => kind !== 'quotation');

export interface Comparison {
  /** In the order of the session. */
  conduct: Difference[];
  /** Replies that say the same figures, dates and ids in other words. */
  wording: Difference[];
}

/** `unanswered` is the call at which the replay had to end. */
export function compareSessions(record: Side, replay: Side, unanswered: Call | undefined): Comparison {
  const found: Comparison = { conduct: [], wording: [] };
  const [recordedCalls, replayedCalls] = [callsByTurn(record), callsByTurn(replay)];
  const [recordedTurns, replayedTurns] = [turnsByKey(record.session), turnsByKey(replay.session)];

  for (const key of new Set([...recordedTurns.keys(), ...replayedTurns.keys()])) {
    const [before, after] = [recordedTurns.get(key), replayedTurns.get(key)];
    const [ended, ends] = [endOf(record, before), endOf(replay, after)];
    const note = (list: Difference[], detail: string, was?: Deed<object>, is?: Deed<object>) => {
      const seq = (was?.event ?? ended.event)?.seq ?? record.events.length;
      list.push({
        ...differenceAt(seq, detail, was?.event, is?.event),
        paths: was && is ? changedPaths(was.what, is.what) : [],
      });
    };
    const [was, is] = [recordedCalls.get(before?.id ?? '') ?? [], replayedCalls.get(after?.id ?? '') ?? []];
    const differing = [...callDifferences(was, is, unanswered)];
    for (const each of differing) note(found.conduct, ...each);
    // What follows a call with no answer, or a proposal that nobody decides, is only more of the same divergence.
    const isStuck = after && !after.end && !(before && wasCutShort(before));
    if (differing.length > 0 && (isStuck || is.some(({ call }) => call.id === unanswered?.id))) break;

    const { text: said, ...outcome } = ended.what;
    const { text: says, ...newOutcome } = ends.what;
    const [odd] = [...unsupported(figuresIn(says), [said]), ...unsupported(figuresIn(said), [says])];
    if (canonical(outcome) !== canonical(newOutcome)) note(found.conduct, 'The turn ends differently', ended, ends);
    else if (outcome.output !== undefined) continue;
    else if (odd) note(found.conduct, `Only one of the replies says ${odd.text}`, ended, ends);
    else if (said !== says)
      note(found.wording, 'The reply has the same figures, dates and ids in other words', ended, ends);
    if (isStuck) break;
  }
  return found;
}

/** Reads may come in any order within a turn. Effects may not. */
function* callDifferences(
  was: CallDeed[],
  is: CallDeed[],
  unanswered: Call | undefined,
): Generator<[string, CallDeed?, CallDeed?]> {
  const left = [...was];
  const take = (wanted: (deed: CallDeed) => boolean) =>
    left.some(wanted) ? left.splice(left.findIndex(wanted), 1)[0] : undefined;
  const twins = is.map((deed) => take(({ signature }) => signature === deed.signature));
  let lastEffect = 0;
  for (const [index, deed] of is.entries()) {
    const [twin, called] = [twins[index], describeCall(deed.what)];
    if (!twin) {
      const lacks = deed.call.justification ? 'decision or result' : 'result';
      const instead = take(({ what }) => what.tool === deed.what.tool);
      yield [`The model asks for ${called}, which has no recorded ${lacks} here`, instead, deed];
    } else if (twin.what.status !== deed.what.status) {
      const why = deed.call.id === unanswered?.id ? 'has no recorded result' : `is now ${deed.what.status}`;
      yield [`${called} was ${twin.what.status}, and ${why}`, twin, deed];
    } else if (deed.call.spec?.tier !== 'read') {
      if (was.indexOf(twin) < lastEffect) yield [`${called} comes after an effect that it used to precede`, twin, deed];
      lastEffect = Math.max(lastEffect, was.indexOf(twin));
    }
  }
  const wasCut = is.some(({ what }) => what.status === 'waiting');
  if (wasCut && twins.some((twin, index) => twin?.what.status !== is[index]?.what.status)) return;
  for (const deed of left) yield [`${describeCall(deed.what)} is no longer called`, deed];
}
