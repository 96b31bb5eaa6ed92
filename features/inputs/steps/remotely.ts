// The preprocessors that call a model. Each attempt is routed, reserved, recorded and charged as any other is.

import { z } from 'zod';
import { attemptModel, unusable } from '../../../activities/model-attempt.ts';
import { planCallTo } from '../../../activities/model-plan.ts';
import { whenDue } from '../../../activities/step.ts';
import type { Draft } from '../../../core/events/index.ts';
import type { StepOutcome } from '../../../core/step.ts';
import type { ModelPreprocessor } from '../../../core/types/attachments.ts';
import type { Model } from '../../../core/types/model.ts';
import { originOf, replyOf } from '../../../core/types/transcript.ts';
import type { Callable, Clearance } from '../../../models/routing.ts';
import type { Transcript } from '../../../models/transcription.ts';
import { digestOf } from '../../../values/digest.ts';
import { describeIssues, type JsonObject, jsonIn, toJson } from '../../../values/json.ts';
import { LIMITS } from '../../../values/limits.ts';
import { clip, messageOf } from '../../../values/text.ts';
import { passagesOf } from '../pieces.ts';
import { runJob } from '../readers/jobs.ts';
import { PREPROCESS_TIMEOUT_MS } from '../state.ts';
import { say } from '../wording.ts';
import { contentOf, giveUp, processed, type Task, whileWanted } from './task.ts';

/** The most that any provider counts for one image of the size that is sent. Most count a twentieth of it. */
const IMAGE_TOKENS = 40_000;
/** What a second of audio counts for against caps on tokens, and so what it costs if it has no price. */
const TOKENS_PER_SECOND = 50;
/** For a recording that does not state its length: the least that speech is encoded at. */
const LEAST_BYTES_PER_SECOND = 2000;

type Read = Pick<Parameters<typeof processed>[1], 'confidence' | 'pieces' | 'problem' | 'detail'>;

interface Asking {
  tier: ModelPreprocessor;
  to: Callable;
  inputTokens?: number;
  outputSchema?: JsonObject;
  read(reply: string): Read | Promise<Read>;
}

function ask(task: Task, { read, outputSchema, to, ...purpose }: Asking): Promise<StepOutcome> {
  const { step, agent } = task;
  const timeoutMs = Math.min(to.timeoutMs, PREPROCESS_TIMEOUT_MS);
  const candidate = { ...purpose, to: { ...to, timeoutMs }, route: 'preprocessing' } as const;
  return whenDue(
    step,
    (session) => planCallTo(session, agent, digestOf(say(session, `system.${purpose.tier}`)).slice(0, 16), candidate),
    (planned) =>
      attemptModel(step, planned, {
        schemas: { offered: [], outputSchema: outputSchema ?? null },
        async onReply({ parts, unrestored }, answered): Promise<Draft> {
          if (unrestored) return unusable(answered, 'unmapped_placeholder', 'Its answer has a made-up placeholder');
          if (answered.stop !== 'complete')
            return unusable(answered, 'request_rejected', `It stopped: ${answered.stop}`);
          const { version, usage, costUsd, charged } = answered;
          const paid = { model: originOf(answered), version, usage, costUsd, charged };
          return processed(task, { ...paid, ...(await read(replyOf(parts))) });
        },
      }),
  );
}

/** Each retry goes to the next model of the list that may be called. With none, the first is refused on record. */
function choose<To extends Clearance>(routes: To[], failures: number, allowed: (to: To) => unknown): To | undefined {
  const open = routes.filter((to) => !to.refused && allowed(to));
  return open[Math.min(failures, open.length - 1)] ?? routes[0];
}

/** Images and audio cannot be masked, so they go as they are or not at all. */
function unmasked<To extends Clearance & { model: Pick<Model, 'provider' | 'model'> }>(
  task: Task,
  routes: To[],
  send: (to: To) => Promise<StepOutcome>,
): Promise<StepOutcome> {
  const to = choose(routes, task.failures, ({ bypass }) => bypass);
  if (!to) return giveUp(task, 'not_configured', { detail: `models.${task.preprocessor} is not set` });
  return to.bypass || to.refused ? send(to) : giveUp(task, 'cannot_be_masked', { model: originOf(to.model) });
}

const sight = z.object({
  description: z.string(),
  tags: z.array(z.string()).catch([]),
  confidence: z.number().min(0).max(1).nullable().catch(null),
});

export function describeImage(task: Task): Promise<StepOutcome> {
  return unmasked(task, task.agent.inputModels.vision, async (to) => {
    const content = await contentOf(task);
    const base64 = await whileWanted(task, (signal) => runJob('preview', { content }, signal));
    const images = [{ mediaType: 'image/jpeg', base64 } as const];
    const { provider, model, sampling } = to.model;
    const seeing: Model = {
      ...{ provider, model, sampling },
      price: (usage) => to.model.price?.(usage) ?? null,
      call: (request, options) =>
        to.model.call({ ...request, messages: request.messages.map((each) => ({ ...each, images })) }, options),
    };
    return ask(task, {
      tier: 'vision',
      to: { ...to, model: seeing },
      inputTokens: IMAGE_TOKENS,
      read(reply) {
        const json = jsonIn(reply);
        // Small models answer in prose whatever they are asked.
        const seen = sight.safeParse(json.ok && json.value).data ?? { description: reply, tags: [], confidence: null };
        const tags = seen.tags.length > 0 ? `\nTags: ${seen.tags.join(', ')}` : '';
        return { confidence: seen.confidence, pieces: [{ text: seen.description + tags }] };
      },
    });
  });
}

export function transcribe(task: Task): Promise<StepOutcome> {
  return unmasked(task, task.agent.inputModels.transcription, async (to) => {
    const { mediaType, bytes, seconds = bytes / LEAST_BYTES_PER_SECOND } = task.file;
    const audio = { content: await contentOf(task), mediaType, seconds };
    let transcript: Transcript;
    const hearing: Model = {
      ...to.model,
      sampling: { temperature: null, topP: null, seed: null, maxOutputTokens: 1 },
      price: () => to.priceOf(seconds),
      async call(_, { signal }) {
        transcript = await to.transcribe(audio, signal);
        // A header can understate the length that is billed.
        const costUsd = to.priceOf(Math.max(seconds, transcript.segments.at(-1)?.end ?? 0));
        return { parts: [], stop: 'complete', version: null, usage: null, costUsd };
      },
    };
    return ask(task, {
      tier: 'transcription',
      to: { ...to, model: hearing },
      inputTokens: Math.ceil(seconds * TOKENS_PER_SECOND),
      read: () => ({ confidence: transcript.confidence, pieces: passagesOf(transcript.segments) }),
    });
  });
}

/** The document's text is text like any other, so the agent's own model reads it, masked if need be. */
export function extractFields(task: Task): Promise<StepOutcome> {
  const { file, agent, text } = task;
  const wanted = agent.extractions.get(file.extract ?? '');
  const to = choose(agent.models.fetch, task.failures, () => true);
  if (!wanted || !to) return giveUp(task, 'not_configured', { detail: `inputs.extract has no "${file.extract}"` });
  if (!text?.isWhole) return giveUp(task, 'too_long', { detail: 'A model is not shown all of its text at once' });
  const invalid = (detail: string): Read => ({
    confidence: null,
    problem: 'invalid_extraction',
    detail: clip(detail, LIMITS.errorDetailChars),
  });
  return ask(task, {
    tier: 'extraction',
    to,
    outputSchema: wanted.jsonSchema,
    async read(reply) {
      const json = jsonIn(reply);
      if (!json.ok) return invalid(`The answer is ${json.problem}`);
      try {
        const { data, error } = await wanted.schema.safeParseAsync(json.value);
        if (error) return invalid(describeIssues(error.issues));
        return { confidence: text.confidence, pieces: [{ text: JSON.stringify(toJson(data)) }] };
      } catch (error) {
        return invalid(messageOf(error));
      }
    },
  });
}
