// A session with no server: moves become the facts that the API and the steps would commit.

import fc from 'fast-check';
import { z } from 'zod';
import type { Sealed } from '../../core/events/chain.ts';
import { type Draft, FROM_API } from '../../core/events/index.ts';
import type { Command } from '../../core/loop.ts';
import { approvalType } from '../../core/rules/admit.ts';
import { readCall } from '../../core/rules/arguments.ts';
import { buildManifest } from '../../core/rules/build-manifest.ts';
import { applyFact } from '../../core/rules/index.ts';
import { proposalDigest } from '../../core/rules/mediation.ts';
import { awaitsStep, callOfStep, planOf } from '../../core/rules/plan.ts';
import { routeOf } from '../../core/rules/routing.ts';
import type { Call } from '../../core/session/call.ts';
import { nextCallId } from '../../core/session/outside.ts';
import { newSession, turnIdOf } from '../../core/session/state.ts';
import { tool } from '../../tools/tool.ts';
import { cleanJson } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { RULEBOOK } from '../../workers/features.ts';

const retry = { attempts: 2, initialDelayMs: 1, maxDelayMs: 1 };
const policy = {
  origin: 'mock/model',
  lane: 'queued',
  timeoutMs: 1,
  retry,
  privacy: 'full',
  contextWindow: 128_000,
} as const;
const basics = { description: 'A tool', input: z.object({ id: z.int() }), retry: { attempts: 2 }, run() {} };

const tools = [
  { name: 'look', tier: 'read' },
  { name: 'save', tier: 'write', idempotent: true, readBack: () => true },
  { name: 'pay', tier: 'irreversible' },
  {
    name: 'mail',
    tier: 'egress',
    recipients: [],
    autoApprove: 'args.id == 1',
    requires: [{ tool: 'look', same: ['id'] }],
  },
  { name: 'cancel', tier: 'irreversible', confirm: true, review: { quorum: 2, expiresAfter: '1h' } },
].map((options) => tool({ ...basics, ...options }).spec);

const guest = { runtime: 'fake', persona: {}, timeoutMs: 1, maxIterations: 1, retry };

/** Few enough that calls from outside fill a round, and use up a turn's writes. */
export const OUTSIDE_BUDGETS = { modelCalls: 8, toolCalls: 1000, writes: 3, callsPerReply: 2 };

const manifestWith = (approval: 'blocking' | 'background', changes = {}) =>
  buildManifest(RULEBOOK, {
    instructions: '',
    tools,
    models: { fetch: [policy, policy], reason: [policy], compaction: [policy] },
    outputSchema: null,
    budgets: { modelCalls: 8, toolCalls: 1000, writes: 25, callsPerReply: LIMITS.callsPerReply },
    audience: { evidence: 'session_context', approval, sequence: [], fallbacks: null },
    egress: { allow: [], perHour: 100, perDay: 100 },
    guardsInput: false,
    learns: true,
    doubleCheck: false,
    ...changes,
  });

/** Who makes the calls: a model under either kind of approval, an MCP client, or a guest. */
const MANIFESTS = {
  blocking: manifestWith('blocking'),
  background: manifestWith('background'),
  client: manifestWith('blocking', { budgets: OUTSIDE_BUDGETS }),
  guest: manifestWith('blocking', { budgets: OUTSIDE_BUDGETS, guest }),
};
export const mode = fc.constantFrom(...Object.keys(MANIFESTS));

const often = <T>(weight: number, arbitrary: fc.Arbitrary<T>) => ({ weight, arbitrary });
const args = fc.record({ id: fc.nat(1) });
const proposed = fc.record({
  args,
  rationale: fc.constant('Owed'),
  evidence: fc.constantFrom(...Array(6).fill(['e1']), [], ['e99']),
});
const hostileText = fc.constantFrom('', ' ', 'Done [e1].', 'Done.', 'See [e99].', 'a\0\ud800');

const callPart = fc
  .tuple(
    fc.constantFrom('', 'same', 'call_6_0', 'call_6_1_0', 'not valid!'),
    fc.oneof(
      often(4, fc.tuple(fc.constantFrom('look', 'save'), args.map(JSON.stringify))),
      often(
        4,
        fc.tuple(
          fc.constantFrom('propose_pay', 'propose_pay', 'propose_mail', 'propose_cancel'),
          proposed.map(JSON.stringify),
        ),
      ),
      often(1, fc.constant(['read_result', '{"label":"e1","offset":0}'])),
      often(
        1,
        fc.tuple(
          fc.constantFrom('pay', 'look', 'propose_pay', 'read_result', '', 'a b\0', '__proto__'),
          fc.constantFrom(
            '',
            '{',
            '[]',
            'null',
            '{"id":1}',
            '{"__proto__":{"args":{}}}',
            '['.repeat(99) + ']'.repeat(99),
          ),
        ),
      ),
    ),
  )
  .map(([id, [name, written]]) => ({ type: 'call', id, name, arguments: written }));

const part = fc.oneof(
  often(6, callPart),
  often(
    2,
    hostileText.map((text) => ({ type: 'text', text })),
  ),
  often(1, fc.constant({ type: 'opaque', opaque: '{}' })),
);

const WEIGHTS = {
  step: 36,
  message: 3,
  decide: 9,
  resolve: 5,
  late: 1,
  stop: 1,
  suspend: 1,
  resume: 3,
  close: 1,
  takeOver: 1,
  handBack: 3,
};

export const move = fc.record({
  kind: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([kind, weight]) => Array(weight).fill(kind))),
  /** Chooses among whatever the move could apply to. */
  pick: fc.nat(11),
  /** Chooses how it turns out. Low numbers go wrong. */
  luck: fc.integer({ min: 0, max: 9 }),
  parts: fc.array(part, { maxLength: 4 }),
});

const checkOf = (read) => (read.kind !== 'tool' ? null : 'id' in read.input ? { args: read.input } : { problem: 'id' });

export function simulate(mode: keyof typeof MANIFESTS = 'blocking') {
  const manifest = MANIFESTS[mode];
  const ref = { tenant: 'tenant', id: 'SESSION' };
  let at = '2026-01-01T00:00:00.000Z';
  const by = { actor: 'operator' };
  const identity = {
    ...{ ...by, agent: 'default', audience: 'operator', routeId: 'api', entryChannel: 'web', dataPlanes: [] },
    ...{ parentSessionId: null, previousSessionId: null, correlationId: null, subject: null, metadata: {} },
    ...{ workRole: 'operator', idleTimeoutMs: 1000, nonce: 'nonce' },
    ...(mode === 'client' && { drivenBy: 'client' }),
  };
  const session = newSession(RULEBOOK, ref, identity, at);
  const manifests = () => manifest;
  const sealed: Sealed[] = [];
  /** Steps that were due once, and that may still be running although the session is suspended. */
  const issued = new Map<string, Command>();
  /** Attempts at effects that were given up on, and that may yet finish. */
  const zombies: { step: string; call: Call }[] = [];

  function commit(source: string, type: Draft['type'], data: object): void {
    const recorder = { at, source, manifests, salt: String, sign: () => undefined };
    sealed.push(...applyFact(session, cleanJson({ type, data }) as Draft, recorder));
    for (const command of planOf(session).commands) issued.set(command.id, command);
  }
  const choose = <T>(all: T[], pick: number): T | undefined => all[pick % all.length];

  function answerAsModel(step: string, { luck, pick, parts }): void {
    const sampling = { temperature: null, topP: null, seed: null, maxOutputTokens: null };
    const { tier, route } = routeOf(session.turn);
    const about = {
      turnId: session.turn.id,
      tier,
      route,
      provider: 'mock',
      model: tier,
      promptVersion: '',
      sampling,
      durationMs: 0,
    };
    const reserved = { usd: 1, tokens: 10, steps: 1, timeMs: 1 };
    if (luck === 2 && pick === 0 && !session.suspended) {
      commit(step, 'agent.budget_exhausted', { scope: 'session', measure: 'usd', cap: 1, spent: 1, needed: 2 });
      return;
    }
    const { sampling: _, durationMs: __, ...routed } = about;
    commit(step, 'agent.model_requested', { ...routed, day: '2026-01-01', reserved });
    if (luck === 0) {
      const code = pick % 2 ? 'timeout' : 'unauthorized';
      commit(step, 'agent.model_failed', { ...about, code, retryAfterMs: null, detail: '' });
      return;
    }
    const stop = luck === 1 ? choose(['length', 'refusal', 'paused'], pick) : 'complete';
    const checks = cleanJson(parts)
      .filter(({ type }) => type === 'call')
      .map((each, index) => checkOf(readCall(session, each, index, stop)));
    commit(step, 'agent.model_responded', { ...about, stop, parts, checks, version: null, usage: null, costUsd: null });
  }

  function callFromOutside(parts, run?: number): void {
    for (const { name, arguments: written } of cleanJson(parts).filter(({ type }) => type === 'call')) {
      const asked = { name, arguments: written };
      const check = checkOf(readCall({ rulebook: RULEBOOK, identity, manifest }, asked));
      const about = { ...by, callId: nextCallId(session), manifestId: manifest.id, run };
      commit(FROM_API, 'agent.call_received', { ...about, ...asked, check });
    }
  }

  function answerAsGuest(step: string, { luck, pick, parts }): void {
    const { id: turnId, run = null } = session.turn;
    const about = { turnId, run, durationMs: 0 };
    const text = parts.find(({ type }) => type === 'text')?.text ?? 'Done [e1].';
    const code = choose(['crashed', 'crashed', 'interrupted', 'timeout', 'iteration_limit'], pick);
    if (run === null) commit(step, 'agent.guest_started', { turnId, runtime: 'fake' });
    else if (luck < 2) commit(step, 'agent.guest_failed', { ...about, code, detail: '' });
    else if (luck < 4) commit(step, 'agent.guest_responded', { ...about, text, snapshot: run });
    else callFromOutside(parts, run);
  }

  const returned = ({ id: callId, tool }: Call, ok = true) => ({ callId, tool, ok, text: 'result' });
  const fromTool = { source: 'tool', durationMs: 0 };

  function answerAsTool(step: string, { luck, pick }): void {
    const call = callOfStep(session, step);
    const about = { callId: call.id, tool: call.tool };
    const isEffect = call.spec.tier !== 'read';
    if (isEffect && call.status === 'ready') {
      if (!session.suspended) commit(step, 'agent.effect_started', about);
    } else if (luck < 4) {
      const outcomeUnknown = isEffect && pick % 3 > 0;
      if (outcomeUnknown) zombies.push({ step, call });
      commit(step, 'agent.tool_failed', { ...about, code: 'transport', outcomeUnknown, detail: '' });
    } else {
      commit(step, 'agent.tool_returned', { ...returned(call, luck > 4), ...fromTool });
    }
  }

  const MOVES = {
    step(given) {
      const awaited = [...issued.values()].filter(({ id }) => awaitsStep(session, id));
      const { id, kind } = choose(awaited, given.pick) ?? {};
      const turnId = session.turn?.id;
      if (kind === 'model') answerAsModel(id, given);
      if (kind === 'guest') answerAsGuest(id, given);
      if (mode === 'client' && kind !== 'idle' && given.pick > 8) return MOVES.message(given);
      if (kind === 'tool') answerAsTool(id, given);
      if (kind === 'assess') {
        const { id: callId, tool } = callOfStep(session, id);
        const outside = {
          disabled: given.luck === 0,
          autoApproveOff: false,
          repeatOf: null,
          totals: { count: 0, sum: {} },
        };
        commit(id, 'openclaw.action_assessed', { callId, tool, ...outside });
      }
      if (kind === 'expire' && given.luck === 0) {
        const { id: proposalId, tool } = [...session.proposals.values()].find(({ seq }) => id === `expire-${seq}`);
        commit(id, 'openclaw.action_expired', { proposalId, tool });
      }
      if (kind === 'learn') commit(id, 'agent.memory_learned', { turnId, written: [], procedures: [], used: [] });
      if (kind === 'prime') {
        commit(id, 'agent.context_primed', { turnId, manifestId: manifest.id, memories: [], toolProblems: [] });
      }
      if (kind !== 'idle') return;
      if (given.luck > 0) MOVES.message(given);
      else commit(id, 'agent.session.close_requested', { actor: null, reason: 'idle_timeout' });
    },
    late({ pick }) {
      const [{ step, call } = {}] = zombies.splice(pick % zombies.length, 1);
      if (!call) return;
      const settlesIt = awaitsStep(session, step) || call.status === 'dead' || call.status === 'ready';
      if (settlesIt) commit(step, 'agent.tool_returned', { ...returned(call), ...fromTool });
      else commit(step, 'agent.tool_returned_late', returned(call));
    },
    decide({ pick, luck }) {
      const proposal = choose([...session.proposals.values()].slice(-3), pick);
      if (!proposal) return;
      const about = { proposalId: proposal.id, tool: proposal.tool, digest: luck === 1 ? 'stale' : proposal.digest };
      const reviewer = { actor: luck === 0 ? 'operator' : `reviewer${luck % 2}`, role: 'reviewer' };
      if (luck === 3) return commit(FROM_API, 'openclaw.action_rejected', { ...about, ...reviewer, code: 'reviewer' });
      if (luck > 3 && proposal.status === 'awaiting_confirmation') {
        return commit(FROM_API, 'openclaw.action_confirmed', { ...about, ...by });
      }
      if (luck === 2) {
        const edit = { args: { id: pick % 2, edited: true }, replaces: about.digest };
        about.digest = proposalDigest(session, proposal.id, proposal.tool, edit);
        commit(FROM_API, 'openclaw.action_revised', { ...about, ...reviewer, ...edit });
      }
      return commit(FROM_API, approvalType(proposal), { ...about, ...reviewer });
    },
    takeOver: () =>
      commit(FROM_API, 'agent.taken_over', {
        ...by,
        escalationId: session.escalation?.id ?? `escalation_${session.seq}`,
      }),
    handBack({ luck }) {
      const about = { ...by, escalationId: session.escalation?.id };
      if (luck < 3) commit(FROM_API, 'agent.person_replied', { ...about, text: 'A person here' });
      else commit(FROM_API, 'agent.handed_back', about);
    },
    resolve({ pick, luck }) {
      const deadLetterId = choose([...session.deadLetters.keys()].slice(-2), pick) ?? 'none';
      const action = choose(['retry', 'skip', 'supply'], luck);
      const result = action === 'supply' ? 'supplied' : undefined;
      commit(FROM_API, 'agent.dead_letter_resolved', { deadLetterId, action, actor: 'reviewer', result });
    },
    message({ parts, pick }) {
      const turnId = turnIdOf(ref, session.turns.size + 1);
      if (mode !== 'client') return commit(FROM_API, 'agent.message_received', { ...by, turnId, text: 'Hello' });
      if (pick === 0) at = new Date(Date.parse(at) + LIMITS.clientPauseMs).toISOString();
      return callFromOutside(parts);
    },
    suspend: () => commit(FROM_API, 'agent.session.suspended', by),
    resume: () => commit(FROM_API, 'agent.session.resumed', by),
    stop: () => session.closing || commit(FROM_API, 'agent.session.stop_requested', by),
    close({ luck }) {
      if (session.closing || luck > 4) return;
      commit(FROM_API, 'agent.session.close_requested', { ...by, reason: 'requested' });
    },
  };

  commit(FROM_API, 'agent.session.requested', identity);
  return {
    session,
    sealed,
    play: (given) => void MOVES[given.kind](given),
    /** As it comes back from storage. */
    recording: () => ({
      session: ref,
      manifests,
      events: sealed.map(({ event, body }) => ({ event: JSON.parse(JSON.stringify(event)), salt: body?.salt ?? null })),
    }),
  };
}
