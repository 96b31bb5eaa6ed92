import type { ArgumentCheck } from '../core/events/fields.ts';
import type { Draft, EventData } from '../core/events/index.ts';
import type { RestoredReply } from '../core/prompt/restore-reply.ts';
import { type ReadCall, readCall } from '../core/rules/arguments.ts';
import { placeholderRefusal } from '../core/rules/placeholders.ts';
import { draftOf } from '../core/rules/plan.ts';
import { type LookUp, partOf, prerequisitesOf } from '../core/rules/prerequisites.ts';
import { routeOf } from '../core/rules/routing.ts';
import { callableIn } from '../core/session/manifest.ts';
import { callSignature, manifestOf, must, turnOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import type { StopReason } from '../core/types/model.ts';
import { replyOf } from '../core/types/transcript.ts';
import { privateFinder } from '../models/detectors/spans.ts';
import type { Agent } from './agents.ts';
import { checkCall } from './arguments.ts';
import { type Leads, leadsOf } from './leads.ts';
import { attemptModel } from './model-attempt.ts';
import { planModelCall } from './model-plan.ts';
import { continuationOf, type DueStep, procedureStepOf } from './procedures.ts';
import { reminderOf } from './reminders.ts';
import { checkReply } from './reply.ts';
import { finish, type Step, whenDue } from './step.ts';

type Checks = Pick<EventData<'agent.model_responded'>, 'checks' | 'lookUps' | 'output' | 'blocked'>;

/** ACT: one attempt at one model call. The rules then gate its calls, or verify its reply. A procedure's steps, leads and a reminder come first. */
export function callModel(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => {
      const manifest = manifestOf(session);
      const planned = planModelCall(step, session, routeOf(turnOf(session)), manifest.promptVersion);
      const leads = planned.agent.followsLeads ? leadsOf(session) : undefined;
      return {
        procedure: procedureStepOf(session) ?? (planned.agent.followsLeads ? continuationOf(session) : undefined),
        planned,
        manifest,
        leads,
        reminder: reminderOf(session),
        draftId: must(draftOf(session), 'draft').id,
      };
    },
    async ({ planned, procedure, manifest, leads, reminder, draftId }) => {
      const { agent, turnId } = planned;
      if (procedure) {
        const fact = await procedureFact(step, agent, turnId, procedure);
        return finish(step, () => fact);
      }
      const calls = leads ? await callsFor(step, agent, leads) : [];
      if (calls.length > 0) return finish(step, () => ({ type: 'agent.leads_followed', data: { turnId, calls } }));
      if (reminder) return finish(step, () => ({ type: 'agent.reminded', data: { turnId, text: reminder } }));

      const { relay, outputSchema } = manifest;
      const effects = manifest.tools.flatMap(({ tier, alias }) => (tier === 'read' ? [] : alias));
      const draft = step.store.deltas.open(step.session, draftId);
      try {
        return await attemptModel(step, planned, {
          schemas: relay ? { offered: callableIn(manifest), outputSchema } : manifest,
          wrapper: relay?.name,
          callsInText: outputSchema ? undefined : { effects: relay ? [...effects, relay.name] : effects },
          onText: draft.write,
          onReply: async (reply, answered) => ({
            type: 'agent.model_responded',
            data: { ...answered, ...reply, ...(await check(step, agent, reply, answered.stop)) },
          }),
        });
      } finally {
        draft.discard();
      }
    },
  );
}

async function procedureFact(step: Step, agent: Agent, turnId: string, next: DueStep): Promise<Draft> {
  const about = { turnId, procedure: next.id };
  if (next.calls.length === 0) return { type: 'agent.procedure_missed', data: about };
  const checks = await checkLookUps(step, agent, next.calls);
  const calls = next.calls.map((each, index) => ({ ...partOf(each), check: checks[index] ?? null }));
  return { type: 'agent.leads_followed', data: { ...about, calls } };
}

/** Those of the leads that their tools' schemas accept. */
async function callsFor(step: Step, agent: Agent, { searchIn: text = '', lookUps }: Leads) {
  const places = text ? await privateFinder(agent.detectors)(text, []).catch(() => []) : [];
  const wanted = lookUps(places.map(({ kind, start, end }) => ({ kind, value: text.slice(start, end) })));
  const checks = await checkLookUps(step, agent, wanted);
  return wanted
    .map((each, index) => ({ ...partOf(each), check: checks[index] ?? null }))
    .filter(({ check }) => check && 'args' in check);
}

async function checkLookUps(step: Step, agent: Agent, lookUps: LookUp[]): Promise<ArgumentCheck[]> {
  const { tools } = await agent.catalog();
  const reads = await step.store.journal.withSession(step.session, step.seq, (session) =>
    lookUps.map((each) => readCall(session, partOf(each))),
  );
  return Promise.all(reads.map((read) => checkCall(tools, read)));
}

/** Asks the user's schemas about the reply. Their answers are recorded with it, so a replay needs none of that code. */
async function check(step: Step, agent: Agent, reply: RestoredReply, stop: StopReason): Promise<Checks> {
  const { parts } = reply;
  const calls = parts.filter((part) => part.type === 'call');
  if (calls.length === 0) {
    if (reply.unrestored) return { checks: [] };
    return { checks: [], ...(await checkReply(step, agent, replyOf(parts))) };
  }
  const { tools } = await agent.catalog();
  const reads = await step.store.journal.withSession(step.session, step.seq, (session) =>
    calls.map((part, index) => placeholderRefusal(reply, part) ?? readCall(session, part, index, stop)),
  );
  const checks = await Promise.all(reads.map((read) => checkCall(tools, read)));
  return { checks, lookUps: await checkPrerequisites(step, agent, reads, checks) };
}

async function checkPrerequisites(step: Step, agent: Agent, reads: ReadCall[], checks: ArgumentCheck[]) {
  const requiring = reads.flatMap((read, index) => {
    const check = checks[index];
    return read.kind === 'tool' && read.tool.requires.length > 0 && check && 'args' in check
      ? { ...read, ...check }
      : [];
  });
  if (requiring.length === 0) return undefined;
  const wanted = await step.store.journal.withSession(step.session, step.seq, (session) =>
    requiring.flatMap(({ tool, args }) => prerequisitesOf(session, tool, args)),
  );
  if (wanted.length === 0) return undefined;
  const verdicts = await checkLookUps(step, agent, wanted);
  return Object.fromEntries(
    wanted.map(({ tool, args }, index) => [callSignature(tool.name, args), verdicts[index] ?? null]),
  );
}
