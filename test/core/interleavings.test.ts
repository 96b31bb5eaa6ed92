import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rerun } from '../../audit/rules/rerun.ts';
import { POLICY_ACTOR } from '../../core/events/index.ts';
import { fold } from '../../core/fold/index.ts';
import { planOf } from '../../core/rules/plan.ts';
import { answerTo } from '../../core/session/outside.ts';
import { newSession } from '../../core/session/state.ts';
import { sessionView } from '../../resources/views.ts';
import { reviewItemsChangedBy } from '../../store/projections.ts';
import { BridleError } from '../../values/errors.ts';
import { parseJsonObject } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { RULEBOOK } from '../../workers/features.ts';
import { mode, move, OUTSIDE_BUDGETS, simulate } from './simulation.ts';

type Simulation = ReturnType<typeof simulate>;
type Check = (simulation: Simulation) => unknown;

/** Plays arbitrary moves. A move may throw only a refusal, which must leave the session as it was. */
function forAnyMoves({ afterEach, atEnd }: { afterEach?: Check; atEnd?: Check }) {
  const property = fc.asyncProperty(mode, fc.array(move, { maxLength: 100, size: 'max' }), async (driver, moves) => {
    const simulation = simulate(driver);
    for (const each of moves) {
      try {
        simulation.play(each);
      } catch (error) {
        if (!(error instanceof BridleError)) throw error;
        expect(simulation.session.seq).toBe(simulation.sealed.length);
      }
      afterEach?.(simulation);
    }
    await atEnd?.(simulation);
  });
  return fc.assert(property, { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 250) });
}

test('the moves reach the rare events, and each event fits its schema', async () => {
  const seen = new Set<string>();
  await forAnyMoves({
    atEnd({ sealed }) {
      for (const { type, data } of sealed.map(({ event }) => event)) {
        seen.add(type);
        RULEBOOK.events[type].schema.strict().parse(data);
      }
    },
  });
  const rare = [
    ...[
      'tool_returned_late',
      'tool_cancelled',
      'model_dead_lettered',
      'dead_letter_resolved',
      'verification_failed',
    ].map((name) => `agent.${name}`),
    ...['call_taken', 'calls_dropped', 'guest_responded', 'guest_retried'].map((name) => `agent.${name}`),
    ...['outcome_received', 'person_replied', 'handed_back', 'session.closed'].map((name) => `agent.${name}`),
    ...['revised', 'confirmed', 'endorsed', 'expired', 'withdrawn', 'executed', 'failed'].map(
      (name) => `openclaw.action_${name}`,
    ),
  ];
  expect(rare.filter((type) => !seen.has(type))).toEqual([]);
});

test('a session always has a step to run or something for a person to do', () =>
  forAnyMoves({
    afterEach({ session }) {
      const { status, commands } = planOf(session);
      const { pendingProposals, openDeadLetters } = sessionView(session);
      const holds = {
        running: commands.length > 0,
        awaiting_approval: pendingProposals.length > 0,
        needs_review: openDeadLetters.length > 0 || Boolean(session.escalation),
        idle:
          commands[0]?.kind === 'idle' && session.queue.length + pendingProposals.length + openDeadLetters.length === 0,
        suspended: !session.closing,
        closed: commands.length + session.queue.length + pendingProposals.length + openDeadLetters.length === 0,
      };
      expect(holds[status], status).toBe(true);
    },
  }));

test('whenever a model call is due, the transcript is one that a provider takes', () =>
  forAnyMoves({
    afterEach({ session }) {
      if (!planOf(session).commands.some(({ kind }) => kind === 'model')) return;
      const unanswered: string[] = [];
      const ids: string[] = [];
      for (const message of session.messages) {
        expect(unanswered.shift()).toBe(message.role === 'tool' ? message.callId : undefined);
        for (const part of message.role === 'assistant' ? message.parts : [{ type: 'text', text: message.text }]) {
          if (part.type === 'text') expect(part.text.trim()).not.toBe('');
          if (part.type !== 'call') continue;
          expect(`${part.id} ${part.name} ${parseJsonObject(part.arguments).ok}`).toMatch(/^[\w-]+ [\w-]+ true$/);
          unanswered.push(part.id);
          ids.push(part.id);
        }
      }
      expect([session.messages[0].role, unanswered, new Set(ids).size]).toEqual(['user', [], ids.length]);
    },
  }));

test('a privileged effect starts only on approved arguments, and again only if that is safe or a person says so', () =>
  forAnyMoves({
    atEnd({ sealed }) {
      const proposals = new Map();
      const calls = new Map();
      const letters = new Map();
      for (const { type, data } of sealed.map(({ event }) => event)) {
        const state = proposals.get(data.proposalId) ?? calls.get(data.callId) ?? letters.get(data.deadLetterId);
        if (type === 'openclaw.action_proposed') {
          calls.set(data.callId, { args: data.args, digest: data.digest, mayStart: false });
          proposals.set(data.proposalId, calls.get(data.callId));
        }
        if (type === 'agent.effect_started' && data.tool !== 'save') {
          expect(state).toMatchObject({ mayStart: true, approved: state.digest, called: state.args });
          state.mayStart = false;
        }
        if (!state) continue;
        if (type === 'openclaw.action_revised') Object.assign(state, { args: data.args, digest: data.digest });
        if (type === 'openclaw.action_approved') {
          expect([state.approved, data.actor === 'operator']).toEqual([undefined, false]);
          Object.assign(state, { approved: data.digest, mayStart: true });
        }
        if (type === 'agent.tool_called') state.called = data.args;
        if (type === 'agent.tool_dead_lettered') letters.set(data.deadLetterId, state);
        if (type === 'agent.tool_failed' && !data.outcomeUnknown) state.mayStart = true;
        if (type === 'agent.dead_letter_resolved') state.mayStart = data.action === 'retry';
        if (type === 'openclaw.action_withdrawn' || type === 'openclaw.action_rejected') state.mayStart = false;
      }
    },
  }));

test('in thousands of call sequences from a hostile model, no effect runs without its predecessor and its approvals', () => {
  const eager = move.map((each) => ({
    ...each,
    kind: each.kind === 'decide' ? 'decide' : 'step',
    luck: Math.max(each.luck, 1),
  }));
  const ran = new Set<string>();
  const property = fc.property(mode, fc.array(eager, { minLength: 20, maxLength: 40 }), (driver, moves) => {
    const { play, sealed } = simulate(driver);
    for (const each of moves) {
      try {
        play(each);
      } catch (error) {
        if (!(error instanceof BridleError)) throw error;
      }
    }
    // Judged from the events alone, with none of the rules' own state.
    const events = sealed.map(({ event }) => event);
    for (const { type, data, seq } of events) {
      if (type !== 'agent.effect_started' || data.tool === 'save') continue;
      const before = (wanted: string, field: string, value: unknown) =>
        events
          .filter((event) => event.seq < seq && event.type === wanted && event.data[field] === value)
          .map((event) => event.data);
      const [{ args }] = before('agent.tool_called', 'callId', data.callId);
      const [proposal] = before('openclaw.action_proposed', 'callId', data.callId);
      const about = (name: string) => before(`openclaw.action_${name}`, 'proposalId', proposal.proposalId);
      const revision = about('revised').at(-1) ?? proposal;
      const approvers = [...about('endorsed'), ...about('approved')]
        .filter(({ digest }) => digest === revision.digest)
        .map(({ actor }) => actor);

      expect([args, about('approved').length, approvers.includes('operator')]).toEqual([revision.args, 1, false]);
      expect(approvers.includes(POLICY_ACTOR) && (data.tool !== 'mail' || args.id !== 1)).toBe(false);
      if (data.tool === 'cancel') expect([new Set(approvers).size, about('confirmed').length]).toEqual([2, 1]);
      if (data.tool === 'mail') {
        const looks = before('agent.tool_called', 'tool', 'look').filter((look) => look.args.id === args.id);
        expect(looks.some(({ callId }) => before('agent.tool_returned', 'callId', callId)[0]?.ok)).toBe(true);
      }
      ran.add(data.tool);
    }
  });
  fc.assert(property, { seed: 2, numRuns: 3000 });
  expect([...ran].sort()).toEqual(['cancel', 'mail', 'pay']);
});

test('a stop never reports as cancelled a call that may have taken effect', () =>
  forAnyMoves({
    atEnd({ sealed }) {
      const inDoubt = new Set<string>();
      for (const { type, data } of sealed.map(({ event }) => event)) {
        if (type === 'agent.effect_started') inDoubt.add(data.callId);
        if (type === 'agent.tool_failed' && !data.outcomeUnknown) inDoubt.delete(data.callId);
        if (type === 'agent.tool_cancelled') expect(inDoubt).not.toContain(data.callId);
      }
    },
  }));

test('a call from outside has its answer, or a step that needs no person is working towards it', () =>
  forAnyMoves({
    afterEach({ session }) {
      const unanswered = [...session.calls.values()].filter((call) => call.from && !answerTo(call));
      if (unanswered.length === 0 || session.suspended) return;
      const kinds = planOf(session).commands.map(({ kind }) => kind);
      expect(kinds.some((kind) => kind === 'tool' || kind === 'assess')).toBe(true);
    },
  }));

test("a client's calls need no model or memory, and stay within one turn's caps until it pauses", () =>
  forAnyMoves({
    afterEach({ session }) {
      const kinds = session.identity.drivenBy ? planOf(session).commands.map(({ kind }) => kind) : [];
      expect(kinds.filter((kind) => !['tool', 'assess', 'expire', 'idle'].includes(kind))).toEqual([]);
    },
    atEnd({ session, sealed }) {
      if (!session.identity.drivenBy) return;
      // The clock moves only when the client pauses.
      const writes = new Map<string, Set<string>>();
      for (const { type, data, at } of sealed.map(({ event }) => event)) {
        if (type === 'openclaw.action_requested' || (type === 'agent.tool_called' && data.tool === 'save'))
          writes.set(at, (writes.get(at) ?? new Set()).add(data.callId));
      }
      for (const { size } of writes.values()) expect(size).toBeLessThanOrEqual(OUTSIDE_BUDGETS.writes);
    },
  }));

test('a guest is never run again by a rule once its turn has acted, and makes no call after a held proposal', () =>
  forAnyMoves({
    atEnd({ session, sealed }) {
      let turn = { acted: false, held: false, calls: new Set() };
      for (const { type, data } of sealed.map(({ event }) => event)) {
        if (type === 'agent.turn.started') turn = { acted: false, held: false, calls: new Set() };
        if (!session.manifest?.guest) return;
        if (type === 'agent.call_taken') turn.calls.add(data.callId);
        const isOurs = turn.calls.has(data.callId ?? session.proposals.get(data.proposalId)?.callId);
        if (isOurs && (type === 'agent.effect_started' || type === 'openclaw.action_proposed')) turn.acted = true;
        if (isOurs && type === 'openclaw.action_held') turn.held = true;
        if (type === 'agent.guest_retried') expect(turn.acted).toBe(false);
        if (type === 'openclaw.action_requested' || (type === 'agent.tool_called' && data.tool === 'look'))
          expect(turn.held).toBe(false);
      }
    },
  }));

test('the stored list of review items keeps up with the session', () => {
  const lists = new WeakMap();
  return forAnyMoves({
    afterEach({ session, sealed }) {
      const { read, statuses } = lists.get(session) ?? { read: 0, statuses: new Map() };
      const added = sealed.slice(read).map(({ event }) => event);
      for (const { item } of reviewItemsChangedBy(session, added)) statuses.set(item.id, item.status);
      lists.set(session, { read: sealed.length, statuses });
      const items = [...session.proposals.values(), ...session.deadLetters.values(), ...session.escalations.values()];
      expect(items.filter(({ id, status }) => statuses.get(id) !== status)).toEqual([]);
    },
  });
});

test('the log folds to the same state on another worker, and replays as identical', () =>
  forAnyMoves({
    async atEnd({ session, recording }) {
      const { events, manifests } = recording();
      const folded = newSession(RULEBOOK, session.ref, events[0].event.data, events[0].event.at);
      for (const { event } of events) fold(folded, event, manifests);
      // A slice is made on its first use, which may be a rule's.
      const slices = new Map([...session.slices].filter(([name]) => folded.slices.has(name)));
      expect(folded).toEqual({ ...session, slices });
      const replay = rerun(RULEBOOK, recording());
      let replayed = replay.next();
      while (!replayed.done) replayed = replay.next();
      expect(replayed.value).toMatchObject({ diff: [], newEvents: [] });
    },
  }));

test('the calls of one reply past the limit are refused, and the others run', () => {
  const step = { kind: 'step', pick: 0, luck: 9, parts: [] };
  const calls = (name: string, count: number) =>
    Array(count).fill({ type: 'call', id: '', name, arguments: '{"id":1}' });
  const { session, play } = simulate();
  for (const each of [step, step, { ...step, parts: calls('look', LIMITS.callsPerReply + 1) }]) play(each);

  expect(planOf(session).commands).toHaveLength(LIMITS.callsPerReply);
  expect(session.turn.round.at(-1).result.text).toContain('too_many_calls');
});
