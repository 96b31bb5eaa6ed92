// A script's calls join its turn's round, and from the gate on they are calls like any other.
import type { SessionEvent } from '../../core/events/index.ts';
import { readCall } from '../../core/rules/arguments.ts';
import { gate } from '../../core/rules/gate.ts';
import type { Call } from '../../core/session/call.ts';
import type { FeatureRules, Folds } from '../../core/session/rulebook.ts';
import { callOf, proposalOf, type Session, turnOf } from '../../core/session/state.ts';
import { EVENTS } from './events.ts';
import { countByTool, digestOfCalls, scriptOf, scriptsOf, succeeded, tookEffect } from './state.ts';
import { say, WORDING } from './wording.ts';

const idOfCall = (seq: number, index: number) => `call_${seq}_${index}`;

/** The script that made a proposal, if one did. */
function makerOf(session: Session, proposalId: string) {
  const { madeBy } = callOf(session, proposalOf(session, proposalId).callId);
  return madeBy && scriptsOf(session).get(madeBy.id);
}

function leaveBatch(session: Session, { data: { proposalId, tool } }: { data: { proposalId: string; tool: string } }) {
  makerOf(session, proposalId)?.batches.get(tool)?.waiting.delete(proposalId);
}

/** A result is no better evidence than what it was made from. */
function restOnCalls(session: Session, { data }: SessionEvent<'agent.tool_returned'>): void {
  const script = scriptsOf(session).get(data.callId);
  const item = script && session.evidence.get(script.call.label);
  if (!script || !item) return;
  const kinds = new Set(
    script.program.answered.filter(succeeded).map(({ label }) => session.evidence.get(label)?.kind),
  );
  if (kinds.size === 0) item.isGuidance = true;
  item.kind = (['input', 'supplied_result'] as const).find((kind) => kinds.has(kind)) ?? item.kind;
  const { marked } = session.masks;
  if (script.places) marked.set(item.label, [...(marked.get(item.label) ?? []), ...script.places]);
}

const folds = {
  'agent.tool_called'(session, { data }) {
    const call = callOf(session, data.callId);
    if (call.spec?.step !== 'script') return;
    const program = { answered: [], seen: 0, hasMore: true };
    call.program = program;
    const fresh = { waves: [], numbers: new Map(), refused: 0, spentMs: 0, batches: new Map() };
    scriptsOf(session).set(call.id, { call, program, ...fresh });
  },

  'agent.script_advanced'(session, { data: { callId, seen, now, hasMore, durationMs, calls, detail }, seq }) {
    const script = scriptOf(session, callId);
    const { call: madeBy, numbers } = script;
    Object.assign(script.program, { seen, hasMore });
    script.waves.push({ seen, now, count: calls.length, digest: digestOfCalls(calls) });
    script.spentMs += durationMs;
    script.halt = detail;
    madeBy.cause = seq;
    const made = calls.map(({ name }, index): Call => {
      const id = idOfCall(seq, index);
      const unread = { status: 'new', tool: '', label: '', args: {}, failures: 0 } as const;
      return { ...unread, id, turnId: madeBy.turnId, wire: { id, name }, cause: seq, madeBy };
    });
    for (const call of made) {
      numbers.set(call, numbers.size);
      session.calls.set(call.id, call);
    }
    const turn = turnOf(session);
    for (const list of [turn.round, turn.calls]) list.splice(list.lastIndexOf(madeBy), 0, ...made);
  },

  'agent.tool_refused'(session, { data }) {
    const { madeBy } = callOf(session, data.callId);
    if (madeBy) scriptOf(session, madeBy.id).refused += 1;
  },

  'openclaw.action_held'(session, { data: { proposalId, tool, reason } }) {
    const { batches } = makerOf(session, proposalId) ?? {};
    if (!batches || reason === 'confirmation') return;
    const open = batches.get(tool);
    const batch = open?.waiting.size
      ? open
      : { id: proposalId.replace('proposal', 'batch'), waiting: new Set<string>() };
    batches.set(tool, batch);
    batch.waiting.add(proposalId);
    proposalOf(session, proposalId).batchId = batch.id;
  },
  'openclaw.action_approved': leaveBatch,
  'openclaw.action_rejected': leaveBatch,
  'openclaw.action_expired': leaveBatch,

  'agent.script_ended'(session, { data: { callId, places, note } }) {
    scriptOf(session, callId).places = places;
    if (note) session.notes.push(note);
  },

  'agent.tool_returned': restOnCalls,

  'agent.turn.completed'(session) {
    if (session.turn) return;
    const scripts = scriptsOf(session);
    for (const { call, program } of scripts.values()) {
      const unreported = program.answered.filter(tookEffect);
      if (unreported.length === 0 || session.evidence.has(call.label)) continue;
      session.notes.push(say(session, 'script.stopped', { calls: JSON.stringify(countByTool(unreported)) }));
    }
    scripts.clear();
  },
} satisfies Partial<Folds>;

export const rules: FeatureRules = {
  events: EVENTS,
  folds,
  wording: WORDING,

  *react(session, { type, data, seq }) {
    if (type !== 'agent.script_advanced' || data.calls.length === 0) return;
    yield* gate(
      session,
      data.calls.map(({ check, ...part }, index) => ({
        call: callOf(session, idOfCall(seq, index)),
        name: part.name,
        read: readCall(session, part),
        check,
      })),
    );
  },
};
