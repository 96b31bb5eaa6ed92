// A run's logs, for studies: what each agent did, and what its models were sent. Both follow from the events alone.

import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionEvent } from '../core/events/index.ts';
import { fold } from '../core/fold/index.ts';
import { requestOf } from '../core/prompt/model-request.ts';
import type { Manifests, Rulebook } from '../core/session/rulebook.ts';
import { driverOf } from '../core/session/rulebook.ts';
import { callOf, must, NO_USAGE, newSession, type Session } from '../core/session/state.ts';
import { tidy } from '../core/types/budget.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { ModelRequest } from '../core/types/model.ts';
import type { Usage } from '../core/types/resources.ts';
import { forModel, originOf } from '../core/types/transcript.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import { sha256 } from '../values/digest.ts';
import { clip } from '../values/text.ts';

const PREVIEW_CHARS = 501;

type Row = Record<string, unknown>;

export interface RunLogs {
  harnessEvents: Row[];
  prompts: Row[];
}

function harnessEventOf(session: Session, event: SessionEvent): Row | undefined {
  const { type, data } = event;
  if (type === 'agent.tool_called') return { kind: 'tool_requested', action: data.tool, arguments: data.args };
  if (type === 'agent.tool_refused') return { kind: 'tool_failed', action: data.name, ok: false, error: data.detail };
  if (type === 'agent.tool_failed') return { kind: 'tool_failed', action: data.tool, ok: false, error: data.detail };
  if (type === 'agent.tool_returned') {
    const { tool: action, ok, text } = data;
    const preview = clip(text, PREVIEW_CHARS);
    const outcome = { ok, error: ok ? null : preview, result_preview: ok ? preview : null };
    return {
      kind: ok ? 'tool_executed' : 'tool_failed',
      action,
      arguments: callOf(session, data.callId).args,
      ...outcome,
    };
  }
  const failure = session.turn?.driver.loop?.failureIn(event);
  if (failure) return { kind: failure.kind, code: failure.code, error: failure.detail };
  if (type !== 'agent.turn.completed') return undefined;
  const { calls, reply } = must(session.turns.get(data.turnId), data.turnId);
  const failures = calls.filter(({ result }) => result?.isError).length;
  return {
    kind: 'turn_completed',
    tool_calls: calls.length,
    failures,
    finished: data.outcome === 'replied',
    reply: reply?.text,
  };
}

/** Only what differs from the request before it, so that the log grows as the conversation does. */
function changeOf(request: ModelRequest, before: ModelRequest | undefined, origin: string): Row {
  let kept = 0;
  while (kept < request.messages.length && request.messages[kept] === before?.messages[kept]) kept++;
  return {
    system: request.system === before?.system ? undefined : request.system,
    tools: request.tools === before?.tools ? undefined : request.tools,
    kept,
    messages: request.messages.slice(kept).map((message) => forModel(message, origin)),
  };
}

function answerOf({ type, data }: SessionEvent): Row | undefined {
  if (type === 'agent.judged' && data.text !== undefined) {
    return {
      usage: data.usage,
      cost_usd: data.costUsd,
      duration_ms: data.durationMs,
      response: [{ type: 'text', text: data.text }],
    };
  }
  if (type !== 'agent.model_responded' && type !== 'agent.model_failed' && type !== 'agent.context_compacted') return;
  const cost = { usage: data.usage, cost_usd: data.costUsd, duration_ms: data.durationMs };
  if (type === 'agent.model_failed') return { ...cost, error: `${data.code}: ${data.detail}` };
  return { ...cost, response: type === 'agent.model_responded' ? data.parts : [{ type: 'text', text: data.summary }] };
}

/** Of the events after the first `since`. `about` goes in each row, and can give another `agent_name` or `phase`. */
export function logsOf(
  rulebook: Rulebook,
  ref: SessionRef,
  events: SessionEvent[],
  manifests: Manifests,
  since = 0,
  about: Row = {},
): RunLogs & { usage: Usage } {
  const [first] = events;
  if (first?.type !== 'agent.session.requested') throw new Error('The log does not start with its session');
  const session = newSession(rulebook, ref, first.data, first.at);
  const logs: RunLogs = { harnessEvents: [], prompts: [] };
  let before: ModelRequest | undefined;
  let [usageBefore, usageSince] = [NO_USAGE, NO_USAGE];
  for (const event of events) {
    fold(session, event, manifests);
    const { type, data, seq, at } = event;
    if (type === 'agent.turn.started') usageBefore = { ...session.usage };
    if (type === 'agent.model_requested') {
      const request = session.unfitRequests.has(seq) ? undefined : requestOf(session, data);
      const phase =
        data.tier === 'compaction' || data.tier === 'judge'
          ? data.tier
          : session.turn?.corrections
            ? 'correction'
            : 'act';
      if (seq > since) {
        const { provider, model, tier, bypass } = data;
        const prompt = request && changeOf(request, before, originOf(data));
        logs.prompts.push({
          ...whose(session),
          seq,
          at,
          phase,
          provider,
          model,
          tier,
          masked: !bypass,
          ...about,
          prompt,
        });
      }
      before = seq > since ? request : undefined;
    }
    if (seq === since) usageSince = { ...session.usage };
    if (seq <= since) continue;
    Object.assign(logs.prompts.at(-1) ?? {}, answerOf(event));
    const row = harnessEventOf(session, event);
    const usage = type === 'agent.turn.completed' ? addUsage(session.usage, usageBefore, -1) : undefined;
    if (row) logs.harnessEvents.push({ event_type: 'harness', ...whose(session), seq, at, ...about, ...row, usage });
  }
  return { ...logs, usage: addUsage(session.usage, usageSince, -1) };
}

function whose(session: Session): Row {
  const { rulebook, identity, ref, manifest, turn, lastTurn } = session;
  return {
    agent_name: identity.agent,
    runtime: (manifest && driverOf(rulebook, manifest).loop?.runtime(session)) ?? 'native',
    session: ref.id,
    episode: Number((turn ?? lastTurn)?.id.split('_').at(-1)),
  };
}

export function addUsage(one: Usage, other: Usage, sign = 1): Usage {
  const sums = Object.entries(one).map(([key, count]) => [key, tidy(count + sign * other[key as keyof Usage])]);
  return Object.fromEntries(sums);
}

/** Writes a file atomically, and readable only by its owner, as it holds a tenant's text. */
export async function saveFile(folder: string, name: string, content: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, `${name}.partial`), content, { mode: 0o600, flush: true });
  await rename(join(folder, `${name}.partial`), join(folder, name));
}

/** Writes the logs, and then the manifest that lists them. */
export async function saveLogs<Summary extends object>(folder: string, logs: RunLogs, summary: Summary) {
  const tables = {
    'harness_events.jsonl': logs.harnessEvents.map((row, index) => ({ event_index: index, ...row })),
    'prompts_and_responses.jsonl': logs.prompts,
  };
  const files = [];
  for (const [name, rows] of Object.entries(tables)) {
    const content = rows.map((row) => `${JSON.stringify(row)}\n`).join('');
    await saveFile(folder, name, content);
    files.push({ name, rows: rows.length, sha256: sha256(content) });
  }
  const manifest = { format: 'bridle-run', formatVersion: 1, harnessVersion: HARNESS_VERSION, ...summary, files };
  await saveFile(folder, 'manifest.json', `${JSON.stringify(manifest, null, 2)}\n`);
  return manifest;
}
