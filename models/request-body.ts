import { ModelError, type ModelRequest, type OfferedTool } from '../core/model.ts';
import type { Message, Part } from '../core/transcript.ts';
import { joinBody } from './body-memory.ts';
import type { Dialect } from './dialect.ts';

const END = Buffer.from('}');

function withoutOpaque(parts: Part[]): Part[] {
  return parts.flatMap((part) => (part.type === 'opaque' ? [] : [{ ...part, opaque: undefined }]));
}

/**
 * Every request resends the whole transcript, so each message is converted, serialised and encoded once, and a body
 * is a copy of those bytes. That also keeps the prefix byte-stable, which prompt caches and signed thinking need.
 */
export function bodyWriter(
  dialect: Dialect,
  origin: string,
  maxOutputTokens: number,
): (request: ModelRequest) => Buffer {
  const heads = new WeakMap<readonly OfferedTool[], ReturnType<typeof writeHead>>();
  const written = new WeakMap<Message, Buffer>();

  function writeHead({ system, tools }: ModelRequest) {
    const bytes = Buffer.from(`${JSON.stringify(dialect.fields(system, tools)).slice(0, -1)},`);
    return { system, bytes, joint: dialect.joint(system) };
  }

  function writeMessage(message: Message): Buffer {
    const isForeign = message.role === 'assistant' && message.origin !== origin;
    const entries = dialect.entries(isForeign ? { ...message, parts: withoutOpaque(message.parts) } : message);
    const bytes = Buffer.from(JSON.stringify(entries).slice(1, -1));
    written.set(message, bytes);
    return bytes;
  }

  return (request) => {
    if (request.messages.length === 0)
      throw new ModelError('request_rejected', 'A request needs a message.', null, { unbilled: true });
    let head = heads.get(request.tools);
    if (head?.system !== request.system) {
      head = writeHead(request);
      heads.set(request.tools, head);
    }

    const limit = dialect.outputLimit(Math.min(maxOutputTokens, request.maxOutputTokens ?? maxOutputTokens));
    const pieces: Buffer[] = [head.bytes, Buffer.from(`${JSON.stringify(limit).slice(1, -1)},`)];
    let previous: Message | undefined;
    for (const message of request.messages) {
      pieces.push(head.joint(previous, message), written.get(message) ?? writeMessage(message));
      previous = message;
    }
    pieces.push(head.joint(previous, undefined), END);
    return joinBody(pieces);
  };
}
