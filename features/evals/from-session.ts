// A recorded session as a regression case: the same messages, results and decisions, and the same things done.

import { lacksBody, type Recording } from '../../audit/recording.ts';
import { loadRecording } from '../../audit/runs.ts';
import type { SessionEvent } from '../../core/events/index.ts';
import { ofType } from '../../core/events/index.ts';
import { eventOf } from '../../core/events/recorded.ts';
import { fold } from '../../core/fold/index.ts';
import type { Call } from '../../core/session/call.ts';
import type { Rulebook } from '../../core/session/rulebook.ts';
import { callOf, callSignature, must, newSession, type Session } from '../../core/session/state.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { withoutCitations } from '../../grounding/citations.ts';
import { specificsIn } from '../../grounding/index.ts';
import type { Store } from '../../store/index.ts';
import { BridleError } from '../../values/errors.ts';
import { describeIssues, resultText, resultValue } from '../../values/json.ts';
import { observe } from './observe.ts';
import type { Observation } from './schema/hooks.ts';
import {
  type CallPattern,
  type Expectation,
  type Scenario,
  type ScriptedResult,
  type ScriptedReview,
  scenario,
} from './schema/scenario.ts';

const MAX_FIGURES = 5;

/** What a scenario has no way to say. The case ends with the last turn that was over before one of these. */
const INTERVENTIONS = new Set<SessionEvent['type']>([
  'agent.session.stop_requested',
  'agent.taken_over',
  'agent.handed_back',
  'agent.model_dead_lettered',
  'agent.budget_exhausted',
  'openclaw.action_expired',
]);

/** A model does not write these twice alike. */
const PROSE = /^(reason|notes?|comment|message|body|text|subject|summary|description|explanation)$/i;

function patternOf({ tool, args }: Pick<Call, 'tool' | 'args'>): CallPattern {
  const kept = Object.entries(args).filter(
    ([name, value]) => !(PROSE.test(name) && typeof value === 'string' && /\s/.test(value)),
  );
  return { tool, args: Object.fromEntries(kept), exact: kept.length === Object.keys(args).length || undefined };
}

function expectationOf({ calls, state, reply }: Observation, session: Session): Expectation {
  const made = calls.filter(({ kind }) => kind !== 'harness');
  const pattern = (call: (typeof made)[number]) => ({ ...patternOf(call), exact: undefined });
  const figures = specificsIn(withoutCitations(reply?.text ?? '')).filter(
    ({ kind }) => kind === 'money' || kind === 'id',
  );
  const contains = [...new Set(figures.map(({ text }) => text))].slice(0, MAX_FIGURES);
  const grounded = reply?.verified && reply.evidence.some((label) => session.evidence.get(label)?.kind !== 'input');
  return {
    ...(made.length > 0 && { calls: made.map(pattern) }),
    effects: made.filter(({ kind, status }) => kind === 'effect' && status === 'succeeded').map(pattern),
    state,
    ...(grounded && { grounded }),
    ...(contains.length > 0 && { contains }),
  };
}

function resultsOf(session: Session, events: SessionEvent[]): ScriptedResult[] {
  const returned = ofType(events, 'agent.tool_returned').filter(({ data }) => data.source !== 'harness');
  const results = returned.map(({ data: { callId, ok, text, facts, marks } }): ScriptedResult => {
    const value = resultValue(text);
    const outcome = ok ? { result: resultText(value) === text ? value : text, facts } : { error: text };
    return { ...patternOf(callOf(session, callId)), ...outcome, private: marks };
  });
  const dead = [...session.calls.values()].filter(({ status }) => status === 'dead');
  const all = [...results, ...dead.map((call) => ({ ...patternOf(call), unreachable: true as const }))];
  const signatures = all.map(({ tool, args = {} }) => callSignature(tool, args));
  return all.map((each, at) => (signatures.includes(signatures[at] ?? '', at + 1) ? { ...each, times: 1 } : each));
}

function reviewsOf(session: Session, events: SessionEvent[]): ScriptedReview[] {
  return ofType(events, 'openclaw.action_proposed').flatMap(
    ({ data: { proposalId, tool, args } }): ScriptedReview[] => {
      const {
        decision,
        confirmedBy,
        revision,
        held,
        args: final,
      } = must(session.proposals.get(proposalId), proposalId);
      const about = { ...patternOf({ tool, args }), reason: decision?.reason || undefined };
      if (decision?.code === 'subject') return [{ ...about, decision: 'decline' }];
      if (decision?.code === 'reviewer') return [{ ...about, decision: 'reject' }];
      if (decision?.verdict !== 'approve' || !(held || confirmedBy)) return [];
      return [{ ...about, decision: 'approve', edit: revision > 1 ? final : undefined }];
    },
  );
}

function scenarioOf(rulebook: Rulebook, { session: ref, events: recorded, manifests }: Recording): Scenario {
  if (recorded.some(lacksBody)) throw new BridleError('erased', `Text of session ${ref.id} has been erased`);
  const all = recorded.map(eventOf);
  const { data: identity, at } = must(ofType(all, 'agent.session.requested')[0], 'request');
  const session = newSession(rulebook, ref, identity, at);
  const messages = ofType(all, 'agent.message_received');
  const starts = new Map(ofType(all, 'agent.turn.started').map(({ seq, data }) => [data.turnId, seq]));
  const closing = all.find(({ type }) => type === 'agent.session.close_requested')?.seq ?? all.length + 1;
  const begun = messages.filter(({ data }) => starts.has(data.turnId));
  const turns: NonNullable<Scenario['turns']> = [];

  for (const [index, message] of begun.entries()) {
    const end = starts.get(begun[index + 1]?.data.turnId ?? '') ?? closing;
    const whole = all.slice(session.seq, end - 1);
    const cut = whole.findIndex(({ type }) => INTERVENTIONS.has(type));
    const span = cut < 0 ? whole : whole.slice(0, cut);
    const isOver = ofType(span, 'agent.turn.completed').some(({ data }) => data.turnId === message.data.turnId);
    if (cut >= 0 && !isOver) break;
    const before = { ...session.usage };
    for (const event of span) fold(session, event, (id) => must(manifests.get(id), `manifest ${id}`));
    if (session.turn && ['prime', 'preprocess', 'model', 'judge', 'learn'].includes(session.turn.phase)) break;
    const turn = must(session.turns.get(message.data.turnId), 'turn');
    // Later messages may have been queued meanwhile.
    const own = span.filter(({ type }) => type !== 'agent.message_received');
    const observed = observe('', { ...session, lastTurn: session.turn ?? turn }, own, before);
    const memories = turn.primed.map(({ text, kind, from, name, said, private: marks }) => ({
      text,
      kind,
      from,
      name,
      said,
      private: marks,
    }));
    turns.push({ input: message.data.text, memories, expect: expectationOf(observed, session) });
    if (cut >= 0) break;
  }
  if (turns.length === 0) {
    throw new BridleError(
      'not_ready',
      `Session ${ref.id} has no turn that ran its course, so there is nothing to expect`,
    );
  }
  const played = all.slice(0, session.seq);
  const { agent, audience, workRole: role, subject, metadata } = identity;
  const made = scenario.safeParse({
    ...{ name: `session ${ref.id}`, session: ref.id, agent, audience, role, subject: subject ?? undefined },
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
    ...{ turns, tools: resultsOf(session, played), reviews: reviewsOf(session, played) },
  });
  if (made.success) return JSON.parse(JSON.stringify(made.data));
  throw new BridleError(
    'too_large',
    `Session ${ref.id} does not fit in a scenario: ${describeIssues(made.error.issues)}`,
  );
}

export async function scenarioOfSession(store: Store, { tenant, id }: SessionRef): Promise<Scenario> {
  return scenarioOf(store.rulebook, await loadRecording(store.scope(tenant), id));
}
