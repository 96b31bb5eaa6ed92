// MCP over Streamable HTTP, in the 2026 revision and statelessly in those of 2025.
import type { Tool } from '@modelcontextprotocol/server';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { errorFields, type Logger } from '../../core/logger.ts';
import { HARNESS_VERSION } from '../../core/version.ts';
import { DatabaseConnectionError } from '../../store/database.ts';
import { BridleError } from '../../values/errors.ts';
import type { JsonObject } from '../../values/json.ts';
import { loadMcpSdk } from './sdk.ts';

/** The protocol gives a call no identity that outlives its request, so a client may add one to its `_meta`. */
export const KEY_META = 'bridle/idempotencyKey';

export type ListedTool = Pick<Tool, 'name' | 'description' | 'annotations'> & { inputSchema: JsonObject };

export interface ToolAnswer {
  text: string;
  isError: boolean;
  /** Follows the text in a block of its own, which leaves the text as a program expects it. */
  note?: string;
  /** For the client's program. Its model is not shown this. */
  meta?: Record<string, string | undefined>;
}

/** What one caller may do. */
export interface Surface {
  instructions?: string;
  tools(): ListedTool[];
  /** A `BridleError` goes to the caller's model as the tool's error. */
  call(name: string, args: JsonObject, idempotencyKey: unknown): Promise<ToolAnswer>;
}

let sdk: ReturnType<typeof loadMcpSdk> | undefined;

/** Tells a client of a 2025 revision that there is no stream to open, and no MCP session to end. */
export function onlyPost(_: FastifyRequest, reply: FastifyReply): void {
  reply.code(405).header('allow', 'POST').send();
}

/** Answers one HTTP request, whose caller has been authenticated and whose body has been parsed. */
export async function serveMcp(reply: FastifyReply, body: unknown, surface: Surface, logger: Logger): Promise<void> {
  sdk ??= loadMcpSdk();
  const [{ createMcpHandler, Server }, { toNodeHandler }] = await sdk;
  const explained = (error: unknown): string => {
    if (error instanceof BridleError) return `Refused (${error.code}): ${error.message}`;
    logger.error(errorFields(error), 'An MCP request failed');
    if (error instanceof DatabaseConnectionError)
      return 'The database does not answer. The call may run all the same, so check before you repeat an effect.';
    return "Something went wrong; the server's log has the cause";
  };
  const handler = createMcpHandler(() => {
    const { instructions } = surface;
    const server = new Server(
      { name: 'bridle', version: HARNESS_VERSION },
      { capabilities: { tools: {} }, instructions },
    );
    server.setRequestHandler('tools/list', () => ({
      tools: surface
        .tools()
        .map((tool) => ({ ...tool, inputSchema: { ...tool.inputSchema, type: 'object' as const } })),
    }));
    server.setRequestHandler('tools/call', async ({ params }) => {
      const { text, isError, note, meta } = await surface
        .call(params.name, (params.arguments ?? {}) as JsonObject, params._meta?.[KEY_META])
        .catch((error): ToolAnswer => ({ text: explained(error), isError: true }));
      const content = (note ? [text, note] : [text]).map((each) => ({ type: 'text' as const, text: each }));
      return { content, isError, _meta: meta };
    });
    return server;
  });
  reply.hijack();
  return toNodeHandler(handler)(reply.request.raw, reply.raw, body);
}
