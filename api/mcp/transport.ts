// MCP over Streamable HTTP, in the 2026 revision and statelessly in those of 2025.
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, Server, type Tool } from '@modelcontextprotocol/server';
import type { FastifyReply } from 'fastify';
import { BridleError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { errorFields, type Logger } from '../../core/logger.ts';
import { HARNESS_VERSION } from '../../core/version.ts';

export type ListedTool = Pick<Tool, 'name' | 'description' | 'annotations'> & { inputSchema: JsonObject };

export interface ToolAnswer {
  text: string;
  isError: boolean;
  /** For the client's program. Its model is not shown this. */
  meta?: Record<string, string | undefined>;
}

/** What one caller may do. */
export interface Surface {
  instructions?: string;
  list(): Promise<ListedTool[]>;
  /** A `BridleError` goes to the caller's model as the tool's error. */
  call(name: string, args: JsonObject): Promise<ToolAnswer>;
}

/** Answers one HTTP request, whose caller has been authenticated and whose body has been parsed. */
export function serveMcp(reply: FastifyReply, body: unknown, surface: Surface, logger: Logger): Promise<void> {
  const explained = (error: unknown): string => {
    if (error instanceof BridleError) return `Refused (${error.code}): ${error.message}`;
    logger.error(errorFields(error), 'An MCP request failed');
    return "Something went wrong; the server's log has the cause";
  };
  const handler = createMcpHandler(() => {
    const { instructions } = surface;
    const server = new Server(
      { name: 'bridle', version: HARNESS_VERSION },
      { capabilities: { tools: {} }, instructions },
    );
    server.setRequestHandler('tools/list', async () => {
      const tools = await surface.list().catch((error) => Promise.reject(new Error(explained(error))));
      return {
        tools: tools.map((tool) => ({ ...tool, inputSchema: { ...tool.inputSchema, type: 'object' as const } })),
      };
    });
    server.setRequestHandler('tools/call', async ({ params }) => {
      const { text, isError, meta } = await surface
        .call(params.name, (params.arguments ?? {}) as JsonObject)
        .catch((error): ToolAnswer => ({ text: explained(error), isError: true }));
      return { content: [{ type: 'text', text }], isError, _meta: meta };
    });
    return server;
  });
  reply.hijack();
  return toNodeHandler(handler)(reply.request.raw, reply.raw, body);
}
