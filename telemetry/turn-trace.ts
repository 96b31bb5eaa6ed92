// How the spans of one turn, made in any process, find each other: by the log alone.
import {
  type Attributes,
  type Context,
  isSpanContextValid,
  ROOT_CONTEXT,
  type SpanContext,
  TraceFlags,
  trace,
} from '@opentelemetry/api';
import type { Session } from '../core/session/state.ts';
import type { Turn } from '../core/session/turn.ts';
import { sha256 } from '../values/digest.ts';

/** For the fact that queues a turn, which then joins the trace of whatever is running now. */
export function activeTraceparent(): string | undefined {
  const span = trace.getActiveSpan()?.spanContext();
  if (!span || !isSpanContextValid(span)) return undefined;
  return `00-${span.traceId}-${span.spanId}-${span.traceFlags.toString(16).padStart(2, '0')}`;
}

export function traceHeaders(): Record<string, string> {
  const traceparent = activeTraceparent();
  return traceparent ? { traceparent } : {};
}

/** The turn's own span, and the one that it hangs under. A turn that has none is a trace by itself. */
export function placeOf({ id, traceparent }: Turn): { own: SpanContext; parent?: SpanContext } {
  const derived = sha256(id);
  const spanId = derived.slice(32, 48);
  const [, traceId, parentId, flags] = traceparent?.split('-') ?? [];
  if (!traceId || !parentId || !flags)
    return { own: { traceId: derived.slice(0, 32), spanId, traceFlags: TraceFlags.SAMPLED, isRemote: true } };
  const parent = { traceId, spanId: parentId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
  return { own: { ...parent, spanId }, parent };
}

export const under = (span: SpanContext): Context => trace.setSpanContext(ROOT_CONTEXT, span);

export const contextOfTurn = (turn: Turn): Context => under(placeOf(turn).own);

export function attributesOf({ ref, identity }: Session): Attributes {
  return {
    'gen_ai.agent.name': identity.agent,
    'gen_ai.conversation.id': ref.id,
    'bridle.tenant': ref.tenant,
  };
}
