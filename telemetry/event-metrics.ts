import type { SessionEvent } from '../core/events/index.ts';
import { must, type Session } from '../core/session/state.ts';
import type { TokenUsage } from '../core/types/model.ts';
import type { Metrics } from './metrics.ts';

/** Counts an event in the process that committed it, and so once in an installation. */
export function countEvent(metrics: Metrics, session: Session, { type, data, at }: SessionEvent): void {
  metrics.events.inc({ type });
  switch (type) {
    case 'agent.model_responded':
    case 'agent.context_compacted':
    case 'agent.judged':
    case 'agent.model_failed': {
      const { provider, model, durationMs = 0 } = data;
      if (!provider || !model) break;
      metrics.modelCalls.observe({ provider, model, outcome: 'code' in data ? data.code : 'ok' }, durationMs / 1000);
      countUsage(metrics, { provider, model }, data);
      break;
    }
    case 'agent.input_processed': {
      const [provider = '', ...model] = data.model?.split('/') ?? [];
      countUsage(metrics, { provider, model: model.join('/') }, data);
      break;
    }
    case 'agent.tool_returned': {
      const tool = metrics.toolLabel(data.tool);
      metrics.toolCalls.inc({ tool, outcome: data.refused ? 'refused' : data.ok ? 'ok' : 'error' });
      if (data.source === 'tool' && !data.refused) metrics.toolTimes.observe({ tool }, data.durationMs / 1000);
      break;
    }
    case 'agent.tool_failed':
      metrics.toolCalls.inc({ tool: metrics.toolLabel(data.tool), outcome: data.code });
      break;
    case 'agent.tool_refused':
      metrics.refusals.inc({ code: data.code });
      break;
    case 'agent.turn.completed': {
      const { receivedAt } = must(session.turns.get(data.turnId), data.turnId);
      const labels = { agent: session.agent, outcome: data.outcome };
      metrics.turns.observe(labels, Math.max(Date.parse(at) - Date.parse(receivedAt), 0) / 1000);
      break;
    }
  }
}

function countUsage(
  { tokens, cost, unpriced }: Metrics,
  labels: { provider: string; model: string },
  { usage, costUsd }: { usage?: TokenUsage | null; costUsd?: number | null },
): void {
  if (usage === undefined) return;
  if (typeof costUsd !== 'number') unpriced.inc(labels);
  else if (costUsd > 0) cost.inc(labels, costUsd);
  if (!usage) return;
  const count = (type: string, amount: number) => amount > 0 && tokens.inc({ ...labels, type }, amount);
  count('input', usage.inputTokens);
  count('output', usage.outputTokens);
  count('cache_read', usage.cacheReadTokens);
  count('cache_write', usage.cacheWriteTokens);
}
