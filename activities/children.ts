// The steps between a parent and its child. Each writes to one log at a time, and can be repeated.

import { type Draft, FROM_API, HARNESS_ACTOR } from '../core/events/index.ts';
import { unsupportedIn } from '../core/rules/claims.ts';
import { openConflicts } from '../core/rules/conflicts.ts';
import { hasEffectInReview } from '../core/rules/outside.ts';
import { callOfStep } from '../core/rules/plan.ts';
import { effectsOfSession } from '../core/rules/reports.ts';
import type { Call } from '../core/session/call.ts';
import { isDelegated, isInheritable, shareFor } from '../core/session/children.ts';
import { contestedIn } from '../core/session/ledger.ts';
import { callOf, manifestOf, must, profileOf, type Session, turnIdOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { describeCut } from '../core/types/codes.ts';
import type { ChildPolicy } from '../core/types/tool.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import { sentencesOf, withoutCitations } from '../grounding/citations.ts';
import { textOfJson } from '../grounding/json.ts';
import { privateValuesIn, shortValuesIn } from '../privacy/marks.ts';
import { redact } from '../privacy/redact.ts';
import { ifErased, LATEST } from '../store/journal.ts';
import { activeTraceparent } from '../telemetry/turn-trace.ts';
import { digestOf } from '../values/digest.ts';
import { LIMITS } from '../values/limits.ts';
import { clip } from '../values/text.ts';
import { sessionAccount } from './accounts.ts';
import type { Catalog } from './agents.ts';
import { newSessionId } from './open-session.ts';
import { finish, type Step, whenDue } from './step.ts';
import type { Job } from './tool-job.ts';

/** ACT, for a tool that delegates: settles what the child will have, and takes its share from the budget. */
export async function requestChild(
  step: Step,
  { call: { id: callId }, info: { profile } }: Job,
  policy: ChildPolicy,
): Promise<StepOutcome> {
  const { agent, outputSchema } = policy;
  const own = await step.agents(profile).catalog();
  const named =
    agent && (await step.agents({ ...profile, agent, childTools: undefined, variant: undefined }).catalog());
  const delegating = ({ tools }: Catalog) => [...tools].flatMap(([name, { children }]) => (children ? name : []));
  return finish(step, (session): Draft => {
    const call = callOf(session, callId);
    const refuse = (text: string): Draft => ({
      type: 'agent.tool_returned',
      data: { callId, tool: call.tool, ok: false, source: 'harness', refused: true, durationMs: 0, text },
    });
    if ((session.turn?.round ?? []).filter(isDelegated).length >= policy.fanOut) {
      return refuse(`${policy.fanOut} children are already at work, which is the most.`);
    }
    const depth = (session.identity.child?.depth ?? 0) + 1;
    // The child's log does not show what is holding the parent's effects back, so the child gets only reads.
    const readsOnly = hasEffectInReview(session) || openConflicts(session).length > 0;
    const tooDeep = depth < policy.maxDepth ? [] : delegating(named || own);
    const offered = (named ? named.manifest : manifestOf(session)).tools
      .filter((tool) => isInheritable(tool) && !tooDeep.includes(tool.name))
      .filter(({ tier }) => tier === 'read' || !readsOnly)
      .map(({ name, alias }) => ({ name, alias }));
    const asked = agent ? undefined : (call.args.tools as string[] | undefined);
    const isNamed = (wanted: string) => (tool: (typeof offered)[number]) =>
      tool.name === wanted || tool.alias === wanted;
    const lacking = asked?.find((wanted) => !offered.some(isNamed(wanted)));
    if (lacking !== undefined) return refuse(`tools: a child cannot have "${clip(lacking, 200)}".`);
    const tools = offered
      .filter((tool) => asked?.some((wanted) => isNamed(wanted)(tool)) ?? true)
      .map(({ name }) => name);
    const share = shareFor(session, delegating(own), sessionAccount(session, step.agents(profile).spend), policy);
    const directors = [...session.directors];
    const lineage = { callId, depth, tools, share, directors, root: session.identity.child?.root ?? session.ref.id };
    return {
      type: 'agent.child_requested',
      data: {
        ...lineage,
        tool: call.tool,
        childId: newSessionId(),
        agent,
        task: policy.taskOf?.(call.args),
        outputSchema,
      },
    };
  });
}

/** Opens the log of a child whose workflow has been started, or later closes it. */
export function steerChild(step: Step): Promise<StepOutcome> {
  const { journal } = step.store;
  const dueOf = (session: Session) => {
    const call = must(callOfStep(session, step.id), step.id);
    const { id, started } = must(call.child, 'child');
    return { callId: call.id, ref: { ...step.session, id }, opening: started ? null : openingOf(session, call) };
  };
  return whenDue(step, dueOf, async ({ callId, ref, opening }) => {
    if (opening) await journal.create(ref, opening.identity, opening.facts);
    else {
      await journal.withSession(ref, LATEST, async ({ closing }, append) => {
        const data = { actor: HARNESS_ACTOR, reason: 'requested' } as const;
        if (!closing) await append(FROM_API, { type: 'agent.session.close_requested', data });
      });
    }
    const type = opening ? 'agent.child_started' : 'agent.child_stopped';
    return finish(step, () => ({ type, data: { callId, childId: ref.id } }));
  });
}

/** A place holds only in the text as it is stored, so the text is first redacted as the journal would. */
function shortValuesOf({ masks, identity }: Session, text: string) {
  const places = shortValuesIn(masks.dictionary, identity.unredacted ? text : redact(text));
  return places.length > 0 ? places : undefined;
}

function openingOf(session: Session, call: Call) {
  const { ref, identity: parent, masks } = session;
  const { id, lineage, agent, task = String(call.args.task), outputSchema } = must(call.child, 'child');
  const { request, uniqueKey, drivenBy, forkOf, ...inherited } = parent;
  const caller = profileOf(session, call);
  const identity = {
    ...inherited,
    agent: agent ?? caller.agent,
    variant: agent ? undefined : caller.variant,
    child: lineage,
    contested: contestedIn(session),
    parentSessionId: ref.id,
    previousSessionId: null,
    harnessVersion: HARNESS_VERSION,
    nonce: digestOf([parent.nonce, id]),
  };
  const text = withoutCitations(task);
  const content = { text, context: session.turns.get(call.turnId)?.context, outputSchema };
  const marks = privateValuesIn(masks.dictionary, text);
  const inTask = shortValuesOf(session, text);
  const turnId = turnIdOf({ ...ref, id }, 1);
  const facts: Draft[] = [
    ...(marks.length > 0 || inTask ? [{ type: 'agent.marks_inherited', data: { marks, inTask } } as const] : []),
    {
      type: 'agent.message_received',
      data: { turnId, actor: parent.actor, ...content, traceparent: activeTraceparent() },
    },
  ];
  return { identity, facts };
}

/** The child's last step: its reply becomes the result of its parent's call. */
export function answerParent(step: Step): Promise<StepOutcome> {
  return whenDue(step, reportOf, async ({ parent, report, result }) => {
    await step.store.journal
      .withSession(parent, LATEST, async (session, append) => {
        const call = callOf(session, report.callId);
        if (!isDelegated(call)) return;
        const returned = { callId: call.id, tool: call.tool, source: 'tool', durationMs: 0, ...result } as const;
        await append(FROM_API, [
          { type: 'agent.child_returned', data: report },
          { type: 'agent.tool_returned', data: returned },
        ]);
      })
      .catch(ifErased(() => {}));
    return finish(step, () => ({ type: 'agent.parent_answered', data: {} }));
  });
}

function reportOf(session: Session) {
  const { ref, identity, budget, evidence, lastTurn } = session;
  const reply = lastTurn?.reply?.verified && !lastTurn.cutShort ? lastTurn.reply : undefined;
  const isRetrieved = (label: string) => evidence.get(label)?.kind !== 'input';
  const grounded =
    reply?.evidence.every(isRetrieved) === true &&
    sentencesOf(reply.output === undefined ? reply.text : textOfJson(reply.output)).length === reply.claims.length &&
    reply.claims.every((claim) => !unsupportedIn(session, claim));
  const text = reply
    ? withoutCitations(reply.output === undefined ? reply.text : JSON.stringify(reply.output))
    : (failedReport(session) ?? whyNoReply(session)) + effectsOf(session);
  const marks = privateValuesIn(session.masks.dictionary, text);
  const { callId } = must(identity.child, 'lineage');
  return {
    parent: { ...ref, id: must(identity.parentSessionId, 'parent') },
    report: {
      callId,
      childId: ref.id,
      spent: budget.spent,
      costUsd: session.usage.costUsd,
      unpricedCalls: session.usage.unpricedCalls,
      grounded,
      effects: effectsOfSession(session),
      directors: [...session.directors],
      contested: contestedIn(session, identity.contested),
      inReply: shortValuesOf(session, text),
    },
    result: { ok: reply !== undefined, text, marks: marks.length > 0 ? marks : undefined },
  };
}

/** A reply that is unverified or was cut short goes back as a failed call, so the parent can read it but cannot cite it. */
function failedReport({ lastTurn }: Session): string | undefined {
  if (!lastTurn?.reply) return undefined;
  const { text, problems, verified, cutShort } = lastTurn.reply;
  const unverified = [
    "The child's reply could not be verified, so it is not evidence. Look up what you need from it, or delegate that part again.",
    `What the child was told: ${withoutCitations(problems.join(' '))}`,
  ];
  return [
    ...(cutShort ? [`The child was cut short, as ${describeCut(cutShort)}. Its task may not be finished.`] : []),
    ...(verified ? [] : unverified),
    `Its reply:\n${clip(withoutCitations(text), LIMITS.toolPageChars)}\n`,
  ].join('\n');
}

function whyNoReply({ budget, lastTurn }: Session): string {
  const { outcome = 'stopped', failure } = lastTurn?.end ?? {};
  const why = budget.exhausted
    ? `it used up its share of ${budget.exhausted.measure}`
    : `its turn ended as ${failure ?? outcome}`;
  return `The child gave no reply: ${why}.`;
}

/** Names the effects that a failed child had started, so that the parent does not repeat them. */
function effectsOf({ calls }: Session): string {
  const started = [...calls.values()].filter(({ startedAt, child }) => startedAt ?? child);
  return started.length > 0
    ? ` It had already called ${[...new Set(started.map(({ tool }) => tool))].join(', ')}.`
    : '';
}
