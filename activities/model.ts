import type { EventData } from '../core/events.ts';
import type { StopReason } from '../core/model.ts';
import { draftOf } from '../core/plan.ts';
import type { RestoredReply } from '../core/privacy/reply.ts';
import { type ReadCall, readCall } from '../core/rules/arguments.ts';
import { placeholderRefusal } from '../core/rules/placeholders.ts';
import { prerequisitesOf } from '../core/rules/prerequisites.ts';
import { routeOf } from '../core/rules/routing.ts';
import { callSignature, manifestOf, must, turnOf } from '../core/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { replyOf } from '../core/transcript.ts';
import type { Agent, Catalog } from './agents.ts';
import { checkCall } from './arguments.ts';
import { applicationOf } from './model-application.ts';
import { attemptModel } from './model-attempt.ts';
import { checkReply } from './reply.ts';
import { type Step, whenDue } from './step.ts';

type Checks = Pick<EventData<'agent.model_responded'>, 'checks' | 'lookUps' | 'output' | 'blocked'>;

/** ACT: one attempt at one model call. The rules then gate its calls, or verify its reply. */
export function callModel(step: Step): Promise<StepOutcome> {
  return whenDue(
    step,
    (session) => {
      const manifest = manifestOf(session);
      const application = applicationOf(step, session, routeOf(turnOf(session)), manifest.promptVersion);
      return { application, manifest, draftId: must(draftOf(session), 'draft').id };
    },
    async ({ application, manifest, draftId }) => {
      const draft = step.store.deltas.open(step.session, draftId);
      try {
        return await attemptModel(step, application, {
          schemas: manifest,
          onText: draft.write,
          onReply: async (reply, answered) => ({
            type: 'agent.model_responded',
            data: { ...answered, ...reply, ...(await check(step, application.agent, reply, answered.stop)) },
          }),
        });
      } finally {
        draft.discard();
      }
    },
  );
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
  return { checks, lookUps: await checkLookUps(step, tools, reads, checks) };
}

async function checkLookUps(step: Step, tools: Catalog['tools'], reads: ReadCall[], checks: Checks['checks']) {
  const requiring = reads.flatMap((read, index) => {
    const check = checks[index];
    return read.kind === 'tool' && read.tool.requires.length > 0 && check && 'args' in check
      ? { ...read, ...check }
      : [];
  });
  if (requiring.length === 0) return undefined;
  const wanted = await step.store.journal.withSession(step.session, step.seq, (session) =>
    requiring
      .flatMap(({ tool, args }) => prerequisitesOf(session, tool, args))
      .map(({ tool, args }) => ({
        signature: callSignature(tool.name, args),
        read: readCall(session, { name: tool.alias, arguments: JSON.stringify(args) }),
      })),
  );
  const verdicts = await Promise.all(
    wanted.map(async ({ signature, read }) => [signature, await checkCall(tools, read)] as const),
  );
  return verdicts.length > 0 ? Object.fromEntries(verdicts) : undefined;
}
