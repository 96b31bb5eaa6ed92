import { ModelError, type ModelRequest, type OfferedTool } from '../core/types/model.ts';
import { forModel, type Message, withoutOpaque } from '../core/types/transcript.ts';
import { stringifyMarked } from '../values/numbers.ts';
import type { Dialect } from './dialect.ts';

const START = Buffer.from('{');
const END = Buffer.from('}');

/** An object's members as JSON text, each followed by a comma. */
function membersAhead(object: object): Buffer {
  const members = JSON.stringify(object).slice(1, -1);
  return Buffer.from(members && `${members},`);
}

/**
 * Every request resends the whole transcript, so each message is converted, serialised and encoded once, and a body
 * is a copy of those bytes. That also keeps the prefix byte-stable, which prompt caches and signed thinking need.
 */
export function bodyWriter(dialect: Dialect, origin: string) {
  const heads = new WeakMap<readonly OfferedTool[], ReturnType<typeof writeHead>>();
  const written = new WeakMap<Message, Buffer>();
  const lastEntryEnd = dialect.lastEntryFields && Buffer.from(`,${JSON.stringify(dialect.lastEntryFields).slice(1)}`);

  function writeHead({ system, tools }: ModelRequest) {
    const bytes = membersAhead(dialect.fields(system, tools));
    return { system, bytes, joint: dialect.joint(system) };
  }

  function writeMessage(message: Message, sentAs = forModel(message, origin)): Buffer {
    const entries = dialect.entries(sentAs);
    const json = message.role === 'assistant' ? stringifyMarked(entries) : JSON.stringify(entries);
    const bytes = Buffer.from(json.slice(1, -1));
    written.set(message, bytes);
    return bytes;
  }

  /**
   * From now on these messages go without their opaque data, so that the reasoning which follows them stays valid.
   * False if that changes nothing.
   */
  function dropReasoning({ messages }: ModelRequest): boolean {
    let hasChanged = false;
    for (const message of messages) {
      if (message.role !== 'assistant') continue;
      const before = written.get(message);
      const after = writeMessage(message, { ...message, parts: withoutOpaque(message.parts) });
      hasChanged ||= !before?.equals(after);
    }
    return hasChanged;
  }

  function write(request: ModelRequest, maxOutputTokens: number): Buffer {
    if (request.messages.length === 0)
      throw new ModelError('request_rejected', 'A request needs a message.', null, { unbilled: true });
    let head = heads.get(request.tools);
    if (head?.system !== request.system) {
      head = writeHead(request);
      heads.set(request.tools, head);
    }

    const limit = Math.min(maxOutputTokens, request.maxOutputTokens ?? maxOutputTokens);
    const pieces: Buffer[] = [START, head.bytes, membersAhead(dialect.callFields(limit, request))];
    let previous: Message | undefined;
    for (const message of request.messages) {
      pieces.push(head.joint(previous, message), written.get(message) ?? writeMessage(message));
      previous = message;
    }
    // The further members take the place of the last entry's closing brace.
    if (lastEntryEnd) pieces.push((pieces.pop() as Buffer).subarray(0, -1), lastEntryEnd);
    pieces.push(head.joint(previous, undefined), END);
    return Buffer.concat(pieces);
  }

  return { write, dropReasoning };
}
