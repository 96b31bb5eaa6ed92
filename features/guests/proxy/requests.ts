// The Model Proxy: each request of a guest is recorded, and then made as any of the session's model calls is.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../../../activities/agents.ts';
import { attemptModel, unrestorable } from '../../../activities/model-attempt.ts';
import type { Relay } from '../../../activities/model-plan.ts';
import { isRelayed, planModelCall } from '../../../activities/model-plan.ts';
import { isDue, RetryLater, type Step } from '../../../activities/step.ts';
import { routeOf } from '../../../core/rules/routing.ts';
import type { Manifest } from '../../../core/session/manifest.ts';
import { must, type Session, turnOf } from '../../../core/session/state.ts';
import { quoteFor } from '../../../models/quote.ts';
import { clip } from '../../../values/text.ts';
import { promptFact } from '../chat/conversation.ts';
import { withMembers } from '../chat/members.ts';
import { neutralTools } from '../chat/neutral.ts';
import { type ChatRequest, changesFor, mediaIn } from '../chat/request.ts';
import { GuestError, type GuestSetup } from '../contract.ts';
import { chatOf } from '../state.ts';
import type { ChatResponse } from './response.ts';
import { listenForGuest } from './server.ts';

export interface ModelProxy {
  endpoint: GuestSetup['model'];
  /** Rejects when the run must end. */
  failure: Promise<never>;
  close(): Promise<void>;
}

/** For one run of a guest, whose step is `owner`. */
export async function openModelProxy(owner: Step, agent: Agent, manifest: Manifest): Promise<ModelProxy> {
  const closing = new AbortController();
  const step = { ...owner, interrupted: closing.signal };
  const { journal } = step.store;
  const { maxIterations } = must(manifest.guest, 'guest');
  const routes = [...agent.models.fetch, ...agent.models.reason];
  const nameOf = agent.guest?.adapter.toolName ?? ((name: string) => name);
  const bridged = new Set(manifest.offered.map(({ name }) => nameOf(name)));
  let iterations = 0;

  function requireRunning(session: Session): void {
    if (!isDue(session, step.id) || closing.signal.aborted) {
      throw new GuestError('interrupted', session.suspended ? 'The session was suspended.' : 'The run has ended.');
    }
  }

  async function record(request: ChatRequest): Promise<void> {
    const foreign = request.tools.find((tool) => !bridged.has(tool.function.name))?.function.name;
    if (foreign !== undefined) {
      throw new GuestError(
        'unusable',
        `It offered the model "${clip(foreign, 100)}", which is not a tool of the bridge.`,
      );
    }
    await journal.withSession(step.session, step.seq, async (session, append) => {
      requireRunning(session);
      const { id: turnId, modelCalls } = turnOf(session);
      if (iterations >= maxIterations || modelCalls >= manifest.budgets.modelCalls) {
        throw new GuestError('iteration_limit', `It had not replied after ${iterations} model calls.`);
      }
      await append(step.id, {
        type: 'agent.guest_prompted',
        data: { turnId, ...promptFact(chatOf(session), request) },
      });
    });
    iterations += 1;
  }

  /** False if the attempt gave no reply, and left the session to choose another model or to end the run. */
  async function attempt(request: ChatRequest, response: ChatResponse): Promise<boolean> {
    const { planned, isPinned } = await journal.withSession(step.session, step.seq, (session) => {
      requireRunning(session);
      const planned = planModelCall(step, session, routeOf(turnOf(session)), manifest.promptVersion);
      const { temperature = null, top_p: topP = null, seed = null } = request.settings;
      const relay: Relay = {
        sampling: { temperature, topP, seed },
        changesFor: (model, maxOutputTokens) => changesFor(request.settings, model, maxOutputTokens),
      };
      return { planned: { ...planned, relay }, isPinned: Boolean(session.identity.pin) };
    });
    let deliver: (() => void) | undefined;
    let isAnswered = false;
    // Only a whole reply shows which version wrote it, and has structured output restored with its types.
    const streams = !isPinned && !manifest.outputSchema;
    let held = '';
    const attempting = attemptModel(step, planned, {
      schemas: { offered: neutralTools(request.tools), outputSchema: manifest.outputSchema },
      onText: (delta) => streams && response.write(delta),
      relay: {
        body: (changes) => withMembers(request, changes),
        onEvents(events) {
          if (streams) response.relay(events);
          else held += events;
        },
        onRest(rest, isStream) {
          deliver = () => response.endRelay(held + rest, isStream);
        },
      },
      async onReply(reply, answered) {
        if (reply.unrestored) return unrestorable(answered, reply, 'Its reply');
        deliver ??= () => response.end({ ...answered, parts: reply.parts });
        isAnswered = true;
        return { type: 'agent.model_responded', data: { ...answered, ...reply, checks: [] } };
      },
    });
    await attempting.catch((error) => {
      // The guest's step is still due after a reply, which for any other step means another attempt.
      if (!(isAnswered && error instanceof RetryLater)) throw error;
    });
    // The guest can act on a reply only once that is in the log.
    if (isAnswered) deliver?.();
    return isAnswered;
  }

  async function answer(request: ChatRequest, response: ChatResponse): Promise<void> {
    for (;;) {
      let cause = 'model_changed';
      try {
        if (await attempt(request, response)) return;
      } catch (error) {
        if (!(error instanceof RetryLater)) throw error;
        // The conversation is the guest's to shorten.
        if (error.code === 'context_too_long') {
          return response.refuse(400, 'context_length_exceeded', "The request exceeds the model's context length.");
        }
        cause = error.code;
        await sleep(error.delayMs, undefined, { signal: closing.signal }).catch(() => {});
      }
      if (response.hasBegun) return response.refuse(502, cause, 'Server error: the reply broke off. Please retry.');
    }
  }

  async function complete(request: ChatRequest, response: ChatResponse): Promise<void> {
    const media = routes.every(isRelayed) ? undefined : mediaIn(request);
    if (media) {
      const why = 'Images, audio and files go only to a compatible endpoint that needs no masking.';
      return response.refuse(400, 'unsupported_content', `${media}: ${why}`);
    }
    try {
      await record(request);
      await answer(request, response);
    } catch (error) {
      if (!(error instanceof GuestError)) throw error;
      response.refuse(400, error.code, error.message);
      fail(error);
    }
  }

  let fail: (error: unknown) => void = () => {};
  const failure = new Promise<never>((_, reject) => {
    fail = reject;
  });
  // It may come after the run, when nothing waits for it.
  failure.catch(() => {});
  const first = must(routes[0], 'model');
  const { outputTokens: maxOutputTokens } = await quoteFor(first, 0);
  const contextWindow = Math.min(...routes.map((route) => route.contextWindow));
  const { url, token, close } = await listenForGuest({ model: first.model.model, complete, onError: fail });
  return {
    endpoint: { url, token, name: first.model.model, contextWindow, maxOutputTokens },
    failure,
    close() {
      closing.abort();
      return close();
    },
  };
}
