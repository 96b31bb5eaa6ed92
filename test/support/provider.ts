/**
 * A model provider on loopback that streams as Anthropic Messages, OpenAI Responses, Gemini, Bedrock and Chat
 * Completions do.
 *
 *   const provider = await startProvider((request, index) =>
 *     index === 0 ? { calls: [{ name: 'get_order', arguments: { orderId: 'A1' } }] } : { text: ['Ship', 'ped.'] });
 *   defineConfig({ models: { fetch: provider.model('anthropic') } });
 *   await provider.close();
 *
 * `requests` holds every request and `index` is a position in it. Like the real services, it answers 400, without
 * asking the script, to a call with no result, a bad tool name or call id, empty content, or a tool schema whose root
 * is not a plain object; to a Gemini call without its signature; and to a `cache_control` that Bedrock does not take. A
 * Bedrock request with a wrong SigV4 signature gets a 403. A script that throws gives a 400 too, so that a failed assertion is not retried.
 *
 * The harness's questions for the judge go to `questions` and not to the script. They are answered by `judge`, or else as
 * `scriptedModel` would, with one token each way.
 */
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import type { z } from 'zod';
import { questionIn, verdictText } from '../../bench/wire-judge.ts';
import type { StopReason, TokenUsage } from '../../core/types/model.ts';
import type { PosedQuestion } from '../../core/types/questions.ts';
import type { modelSettings } from '../../models/settings.ts';
import { messageOf } from '../../values/text.ts';
import { AWS_CREDENTIALS, FRAMES, isSigned } from '../models/wire-aws.ts';
import { type Body, checkRequest, type Entry, entriesOf, toolsOf } from '../models/wire-rules.ts';
import { errorEventOf, streamOf } from '../models/wire-streams.ts';

// No test may let the AWS credential chain ask a metadata address.
process.env.AWS_EC2_METADATA_DISABLED = 'true';

type Settings = z.input<typeof modelSettings>;
/** Vertex speaks Anthropic's or Gemini's, at another address. */
export type Api = Exclude<Settings['provider'], 'vertex'>;
export const APIS: readonly Api[] = ['anthropic', 'openai', 'gemini', 'bedrock', 'openai-compatible'];

export interface ProviderRequest {
  api: Api;
  /** From the body or the path. */
  model: string;
  body: Body;
  /** The body as it came. */
  text: string;
  /** The tools' names. */
  tools: string[];
  /** The body's conversation in one form for every API, for scripts that answer by what they see. */
  entries: Entry[];
  headers: IncomingHttpHeaders;
  /** Resolves when the response has ended or the client has hung up. */
  closed: Promise<void>;
  /** Why the request was answered with 400, if it broke a rule. */
  rejection?: string;
}

export interface Answer {
  /** An array is sent as one delta per item. */
  text?: string | string[];
  calls?: { id?: string; name: string; arguments?: string | object }[];
  /** Adds signed thinking, encrypted reasoning, or a thought signature on the first call. */
  thinking?: boolean;
  stop?: StopReason;
  /** 100 tokens in and 10 out unless given. */
  usage?: Partial<TokenUsage>;
  /** After the text, `true` ends the response early and `'reset'` drops the connection. */
  cutAfterText?: boolean | 'reset';
  holdAfterText?: Promise<unknown>;
  /** Drops the connection without a response. */
  hangUp?: boolean;
  /** The version that is said to have answered, if not the model that was asked for. */
  version?: string;
  status?: number;
  headers?: Record<string, string>;
  /** With `status`, the error's body. Without, an error event after the text. */
  error?: { type?: string; code?: string; message?: string; [member: string]: unknown };
  /** Sent as the whole body, in place of a stream. */
  raw?: string | Buffer;
}

export type Script = (request: ProviderRequest, index: number) => Answer | Promise<Answer>;
export type Judge = (question: PosedQuestion, request: ProviderRequest) => Answer | string | undefined;
export type Provider = Awaited<ReturnType<typeof startProvider>>;

const PATHS: Record<Api, RegExp> = {
  anthropic: /^\/v1\/messages$/,
  openai: /^\/v1\/responses$/,
  gemini: /^\/v1beta\/models\/([^/]+):streamGenerateContent\?alt=sse$/,
  bedrock: /^\/model\/([^/]+)\/invoke-with-response-stream$/,
  'openai-compatible': /^\/v1\/chat\/completions$/,
};
const MODELS: Record<Api, string> = {
  anthropic: 'claude-haiku-5-5',
  openai: 'gpt-5.6-luna',
  gemini: 'gemini-3.8-flash',
  bedrock: 'us.anthropic.claude-haiku-5-5',
  'openai-compatible': 'local-model',
};

function errorBodyOf(api: Api, code: number, error: object): string {
  if (api === 'bedrock') return JSON.stringify(error);
  return JSON.stringify(api === 'gemini' ? { error: { code, ...error } } : { type: 'error', error }, null, 2);
}

async function respond(response: ServerResponse, { api, model }: ProviderRequest, answer: Answer, index: number) {
  if (answer.hangUp) return response.destroy();
  const { status = 200, headers, raw } = answer;
  const error = { type: 'api_error', message: 'Failed.', ...answer.error };
  const streamType = api === 'bedrock' ? FRAMES : 'text/event-stream';
  response.writeHead(status, { 'content-type': status === 200 ? streamType : 'application/json', ...headers });
  if (raw !== undefined || status !== 200) return response.end(raw ?? errorBodyOf(api, status, error));

  const { throughText, rest } = streamOf(api, answer.version ?? model, answer, index);
  await new Promise((flushed) => response.write(throughText, flushed));
  await answer.holdAfterText;
  if (answer.cutAfterText === 'reset') return response.destroy();
  if (answer.error) return response.end(errorEventOf(api, error));
  return response.end(answer.cutAfterText ? '' : rest);
}

export async function startProvider(script: Script, judge?: Judge) {
  const requests: ProviderRequest[] = [];
  const questions: (PosedQuestion & { request: ProviderRequest })[] = [];

  async function answerTo(request: ProviderRequest): Promise<Answer> {
    try {
      request.entries = entriesOf(request.api, request.body);
      request.tools = toolsOf(request.body).map(({ name = '' }) => name);
      checkRequest(request);
      const question = questionIn(request.entries[0]?.text ?? '', request.entries.at(-1)?.text ?? '');
      if (!question) return await script(request, requests.push(request) - 1);
      questions.push({ ...question, request });
      const verdict = judge?.(question, request) ?? verdictText(question);
      return typeof verdict === 'string' ? { text: verdict, usage: { inputTokens: 1, outputTokens: 1 } } : verdict;
    } catch (error) {
      if (!requests.includes(request)) requests.push(request);
      request.rejection = messageOf(error);
      return { status: 400, error: { type: 'invalid_request_error', message: request.rejection } };
    }
  }

  const server = createServer(async (incoming, response) => {
    const api = APIS.find((each) => PATHS[each].test(incoming.url ?? ''));
    if (!api) return response.writeHead(404).end();
    const closed = new Promise<void>((resolve) => response.once('close', resolve));
    // A client that is stopped or killed may hang up before its body is whole.
    const text = await readText(incoming).catch(() => undefined);
    if (text === undefined) return;
    if (api === 'bedrock' && !isSigned(incoming, text))
      return response.writeHead(403).end('{"message":"Bad signature"}');
    const body = JSON.parse(text);
    const model = body.model ?? decodeURIComponent(PATHS[api].exec(incoming.url ?? '')?.[1] ?? '');
    const request: ProviderRequest = {
      api,
      model,
      body,
      text,
      tools: [],
      entries: [],
      headers: incoming.headers,
      closed,
    };
    const index = requests.length;
    return respond(response, request, await answerTo(request), index);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    requests,
    questions,
    /** The hosted APIs' default models have a list price; the compatible one has none. */
    model(provider: Api, extra: Partial<Settings> = {}): Settings {
      const baseUrl = provider.startsWith('openai') ? `${url}/v1` : url;
      const aws = { region: 'us-east-1', credentials: AWS_CREDENTIALS };
      const access = provider === 'bedrock' ? aws : { apiKey: 'sk-mock-key' };
      return { provider, model: MODELS[provider], baseUrl, ...access, ...extra };
    },
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
