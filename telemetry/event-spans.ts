// Spans of what may begin in one process and end in another. They are made afterwards, from the codes of events.
import { type Attributes, type Span, SpanKind, SpanStatusCode, type Tracer } from '@opentelemetry/api';
import type { SessionEvent } from '../core/events/index.ts';
import { callOf, must, proposalOf, type Session } from '../core/session/state.ts';
import type { Turn } from '../core/session/turn.ts';
import type { StopReason } from '../core/types/model.ts';
import { attributesOf, contextOfTurn, placeOf, under } from './turn-trace.ts';

/** Where the conventions have another name than Bridle's. */
const PROVIDERS = new Map([
  ['gemini', 'gcp.gemini'],
  ['bedrock', 'aws.bedrock'],
  ['vertex', 'gcp.vertex_ai'],
]);
const FINISH_REASONS: Record<StopReason, string> = {
  complete: 'stop',
  length: 'length',
  refusal: 'content_filter',
  paused: 'paused',
};

/** A span holds the code of an error, and never its message. */
export function markFailed(span: Span, code: string | undefined): void {
  if (code) span.setAttribute('error.type', code).setStatus({ code: SpanStatusCode.ERROR });
}

const turnNamed = (session: Session, id: string): Turn => must(session.turns.get(id), id);

export function traceEvent(tracer: Tracer, session: Session, event: SessionEvent): void {
  switch (event.type) {
    case 'agent.model_responded':
    case 'agent.context_compacted':
    case 'agent.judged':
    case 'agent.model_failed':
      traceModelCall(tracer, session, event);
      break;
    case 'openclaw.action_approved':
    case 'openclaw.action_rejected':
    case 'openclaw.action_expired':
    case 'openclaw.action_withdrawn':
      traceApproval(tracer, session, event.data.proposalId, event);
      break;
    case 'agent.turn.completed':
      traceTurn(tracer, session, event);
      break;
  }
}

function traceModelCall(
  tracer: Tracer,
  session: Session,
  {
    at,
    data,
  }: SessionEvent<'agent.model_responded' | 'agent.context_compacted' | 'agent.model_failed' | 'agent.judged'>,
): void {
  const { provider, sampling, usage, durationMs = 0 } = data;
  if (!provider || !sampling) return;
  const calls = 'parts' in data && data.stop === 'complete' && data.parts.some(({ type }) => type === 'call');
  const attributes: Attributes = {
    ...attributesOf(session),
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': PROVIDERS.get(provider) ?? provider,
    'gen_ai.request.model': data.model,
    'gen_ai.request.max_tokens': sampling.maxOutputTokens ?? undefined,
    'gen_ai.request.temperature': sampling.temperature ?? undefined,
    'gen_ai.request.top_p': sampling.topP ?? undefined,
    'gen_ai.request.seed': sampling.seed ?? undefined,
    'gen_ai.response.model': data.version ?? undefined,
    'gen_ai.response.finish_reasons':
      'stop' in data && data.stop ? [calls ? 'tool_call' : FINISH_REASONS[data.stop]] : undefined,
    'gen_ai.usage.input_tokens': usage?.inputTokens,
    'gen_ai.usage.output_tokens': usage?.outputTokens,
    'gen_ai.usage.cache_read.input_tokens': usage?.cacheReadTokens || undefined,
    'gen_ai.usage.cache_write.input_tokens': usage?.cacheWriteTokens || undefined,
    'bridle.model.tier': data.tier,
    'bridle.model.route': data.route,
    'bridle.cost_usd': data.costUsd ?? undefined,
  };
  const span = tracer.startSpan(
    `chat ${data.model}`,
    { kind: SpanKind.CLIENT, attributes, startTime: new Date(Date.parse(at) - durationMs) },
    contextOfTurn(turnNamed(session, data.turnId)),
  );
  markFailed(span, 'code' in data ? data.code : undefined);
  span.end(new Date(at));
}

function traceApproval(tracer: Tracer, session: Session, proposalId: string, { type, at }: SessionEvent): void {
  const { tool, callId, createdAt } = proposalOf(session, proposalId);
  const attributes = {
    ...attributesOf(session),
    'gen_ai.tool.name': tool,
    'gen_ai.tool.call.id': callId,
    'bridle.proposal.id': proposalId,
    'bridle.proposal.outcome': type.replace('openclaw.action_', ''),
  };
  const parent = contextOfTurn(turnNamed(session, callOf(session, callId).turnId));
  tracer.startSpan(`approval ${tool}`, { attributes, startTime: new Date(createdAt) }, parent).end(new Date(at));
}

function traceTurn(tracer: Tracer, session: Session, { at, data }: SessionEvent<'agent.turn.completed'>): void {
  const turn = turnNamed(session, data.turnId);
  const { own, parent } = placeOf(turn);
  const attributes = {
    ...attributesOf(session),
    'gen_ai.operation.name': 'invoke_agent',
    'bridle.audience': session.identity.audience,
    'bridle.turn.id': turn.id,
    'bridle.turn.outcome': data.outcome,
    'bridle.turn.limit': data.cutShort?.limit,
    'bridle.reply.verified': turn.reply?.verified,
  };
  const options = { attributes, startTime: new Date(turn.receivedAt) };
  const span = tracer.startSpan(`invoke_agent ${session.identity.agent}`, options, under(parent ?? own));
  if (!span.isRecording()) return;
  // Its children have named it already, and the API cannot start a span with a given id. The SDK's spans can be told.
  Reflect.set(span.spanContext(), 'spanId', own.spanId);
  if (!parent) Reflect.set(span, 'parentSpanContext', undefined);
  markFailed(span, data.outcome === 'failed' ? (data.failure ?? 'failed') : undefined);
  span.end(new Date(at));
}
