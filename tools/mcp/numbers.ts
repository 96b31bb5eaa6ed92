// The SDK reads messages with `JSON.parse`, so the long numbers of a structured result are marked before it sees them.
import type { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createParser, type EventSourceParser } from 'eventsource-parser';
import { markLongNumbersAt } from '../../values/numbers.ts';

const marked = (message: string) => markLongNumbersAt(message, 'result', 'structuredContent');

function markedEvents(): TransformStream<string, string> {
  let parser: EventSourceParser;
  return new TransformStream({
    start(stream) {
      parser = createParser({
        onRetry: (ms) => stream.enqueue(`retry: ${ms}\n\n`),
        onEvent({ id, event, data }) {
          const head = `${id === undefined ? '' : `id: ${id}\n`}${event === undefined ? '' : `event: ${event}\n`}`;
          stream.enqueue(`${head}data: ${marked(data).replaceAll('\n', '\ndata: ')}\n\n`);
        },
      });
    },
    transform: (chunk) => parser.feed(chunk),
  });
}

function markedBody(): TransformStream<string, string> {
  let body = '';
  return new TransformStream({
    transform(chunk) {
      body += chunk;
    },
    flush: (stream) => stream.enqueue(marked(body)),
  });
}

export async function fetchMarking(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  if (!response.ok || !response.body) return response;
  const isStream = /^\s*text\/event-stream/i.test(response.headers.get('content-type') ?? '');
  const text = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(isStream ? markedEvents() : markedBody());
  return new Response(text.pipeThrough(new TextEncoderStream()), response);
}

/** The transport has no public way to a server's output before it is parsed, so this stands in front of its buffer. */
export function markingLines(transport: StdioClientTransport, maxBytes: number): StdioClientTransport {
  const { _readBuffer: buffer } = transport as unknown as { _readBuffer: { append(chunk: Buffer): void } };
  const append = buffer.append.bind(buffer);
  let held: Buffer[] = [];
  let heldBytes = 0;
  buffer.append = (chunk) => {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) {
      const lines = Buffer.concat([...held, chunk.subarray(0, end)]).toString();
      [held, heldBytes] = [[], 0];
      append(Buffer.from(lines.split('\n').map(marked).join('\n')));
    }
    held.push(chunk.subarray(end));
    heldBytes += chunk.length - end;
    if (heldBytes > maxBytes) throw new Error(`A message is longer than ${maxBytes} bytes`);
  };
  return transport;
}
