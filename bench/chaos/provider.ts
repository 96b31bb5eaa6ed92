// An OpenAI-compatible model that follows each job's script, and fails as providers do.
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { verdictFor } from '../wire-judge.ts';
import type { Dice } from './dice.ts';
import { serveOutside } from './outside.ts';
import { EFFECTS, inputOf, type Job, replyTo } from './workload.ts';

export const PROVIDER_FAULTS = ['429', '500', 'cut stream'] as const;
type ProviderFault = (typeof PROVIDER_FAULTS)[number];

const FAULT_RATE = 0.09;
/** Fewer than a model's attempts, so that no call may end as a dead letter. */
const MOST_FAULTS_A_CALL = 2;
const CHUNK_MS = 60;

interface Message {
  role: string;
  content: string | null;
}

export async function startProvider(dice: Dice, jobs: Job[]) {
  const byId = new Map(jobs.map((job) => [job.id, job]));
  const attempts = new Map<string, number>();
  const injected: Record<ProviderFault, number> = { 429: 0, 500: 0, 'cut stream': 0 };

  /** Recalled memories come before the message, and may quote other jobs. */
  function jobIn({ role, content }: Message): Job | undefined {
    const job = role === 'user' ? byId.get(content?.match(/job-\d+-\w/g)?.at(-1) ?? '') : undefined;
    return job && content?.includes(inputOf(job)) ? job : undefined;
  }

  function answerTo(messages: Message[]) {
    const verdict = verdictFor(messages);
    if (verdict) return { call: `${messages.at(-1)?.content}`, deltas: [{ content: verdict }], finish_reason: 'stop' };
    const asked = messages.findLastIndex(jobIn);
    const job = messages[asked] && jobIn(messages[asked]);
    const results = messages.slice(asked).filter(({ role }) => role === 'tool');
    return job && { call: `${job.id} ${results.length}`, ...nextMessage(job, results) };
  }

  const server = await serveOutside<{ messages: Message[] }>(async ({ body: { messages } }, response) => {
    const next = answerTo(messages);
    if (!next) return refuse(response, 400);
    const { call, deltas, finish_reason } = next;
    const attempt = attempts.get(call) ?? 0;
    attempts.set(call, attempt + 1);
    const fails = attempt < MOST_FAULTS_A_CALL && dice.fraction(`fails ${call} ${attempt}`) < FAULT_RATE;
    const fault = fails ? dice.pick(`fault ${call} ${attempt}`, PROVIDER_FAULTS) : undefined;
    if (fault) injected[fault] += 1;
    if (fault === '429' || fault === '500') return refuse(response, Number(fault));

    const send = (rest: object) =>
      response.write(
        `data: ${JSON.stringify({ id: 'chaos', object: 'chat.completion.chunk', model: 'chaos', ...rest })}\n\n`,
      );
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    // A whole tool call that lacks only its end must not be run either.
    for (const delta of deltas.slice(0, fault ? dice.between(`cut ${call}`, 1, deltas.length) : undefined)) {
      send({ choices: [{ index: 0, delta }] });
      await sleep(CHUNK_MS);
    }
    if (fault) return void (dice.fraction(`resets ${call}`) < 0.5 ? response.destroy() : response.end());
    send({ choices: [{ index: 0, delta: {}, finish_reason }] });
    send({ choices: [], usage: { prompt_tokens: 1000, completion_tokens: 20, total_tokens: 1020 } });
    response.end('data: [DONE]\n\n');
  });
  return { ...server, injected };
}

function refuse(response: ServerResponse, status: number): void {
  response.writeHead(status, { 'content-type': 'application/json', ...(status === 429 && { 'retry-after': '1' }) });
  response.end('{"error":{"message":"Not now."}}');
}

const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)] as const;

function nextMessage(job: Job, results: Message[]): { deltas: object[]; finish_reason: string } {
  const [looked, acted, again] = results;
  const account = job.effect === 'draw' ? { account: job.account } : undefined;
  if (!looked) return account ? callOf('look_account', account) : callOf(job.read, { job: job.id });
  const triesAgain = !again && /^Error: .*JSON/.test(acted?.content ?? '');
  if ((acted && !triesAgain) || !job.effect)
    return { deltas: halves(replyTo(job)).map((content) => ({ content })), finish_reason: 'stop' };
  const args = { job: job.id, cents: job.cents, ...account };
  if (!EFFECTS[job.effect].privileged) return callOf(job.effect, args);
  const evidence = looked.content?.match(/(?<=^\[)e\d+/);
  return callOf(`propose_${job.effect}`, { args, rationale: 'The job is open.', evidence });
}

function callOf(name: string, args: object) {
  const [first, second] = halves(JSON.stringify(args));
  const parts = [
    { id: `call_${name}`, type: 'function', function: { name, arguments: first } },
    { function: { arguments: second } },
  ];
  return { deltas: parts.map((part) => ({ tool_calls: [{ index: 0, ...part }] })), finish_reason: 'tool_calls' };
}

export type Provider = Awaited<ReturnType<typeof startProvider>>;
