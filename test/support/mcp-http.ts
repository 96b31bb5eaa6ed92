import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { type CallToolResult, createMcpHandler, type ListToolsResult, Server } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';
import type { JsonObject } from '../../values/json.ts';

export interface McpTool {
  name: string;
  description?: string;
  /** Listed as it is, valid or not. The default takes any object. */
  inputSchema?: JsonObject;
  annotations?: JsonObject;
  /** A string is sent as text, and a throw as a JSON-RPC error. The default answers "ok". */
  run?(args: JsonObject, signal: AbortSignal): string | CallToolResult | Promise<string | CallToolResult>;
}

export interface McpServerOptions {
  tools: McpTool[];
  /** `2026` refuses older clients. `2025` knows nothing newer, and keeps sessions. */
  revision?: '2026' | '2025';
  pageSize?: number;
  /** Replaces the cursor that follows a page. A cursor is the index of a page's first tool. */
  nextCursor?(cursor: string | undefined): string | undefined;
  /** Sees each HTTP request first. Return true to keep it from the MCP server. */
  intercept?(request: IncomingMessage, response: ServerResponse): boolean;
}

export type McpHttpServer = Awaited<ReturnType<typeof startMcpServer>>;

/** An MCP server on loopback that stops when the current test ends. */
export async function startMcpServer(options: McpServerOptions) {
  let { tools } = options;
  const calls: { name: string; args: JsonObject; idempotencyKey: unknown; headers: Headers | undefined }[] = [];

  function build(): Server {
    const server = new Server({ name: 'fixture', version: '1' }, { capabilities: { tools: { listChanged: true } } });
    server.setRequestHandler('tools/list', ({ params }) => pageOf({ ...options, tools }, params?.cursor));
    server.setRequestHandler('tools/call', async ({ params }, { mcpReq, http }) => {
      const args = (params.arguments ?? {}) as JsonObject;
      const idempotencyKey = params._meta?.['bridle/idempotencyKey'];
      calls.push({ name: params.name, args, idempotencyKey, headers: http?.req?.headers });
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new Error(`Unknown tool ${params.name}`);
      const result = (await tool.run?.(args, mcpReq.signal)) ?? 'ok';
      return typeof result === 'string' ? { content: [{ type: 'text', text: result }] } : result;
    });
    return server;
  }

  const serve = options.revision === '2025' ? serve2025 : serve2026;
  let service = serve(build);
  const http = createServer((request, response) => {
    // A pooled socket would make the first request after a restart fail or not, by chance.
    response.setHeader('connection', 'close');
    if (!options.intercept?.(request, response)) void service.handle(request, response);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const { port } = http.address() as AddressInfo;

  async function stop(): Promise<void> {
    const closed = new Promise((resolve) => http.close(resolve));
    http.closeAllConnections();
    await Promise.all([closed, service.close()]);
  }
  onTestFinished(stop);

  return {
    url: `http://127.0.0.1:${port}/mcp`,
    /** Every call that reached the server, in order. */
    calls,
    /** Replaces the tools, and tells connected clients. */
    setTools(next: McpTool[]): void {
      tools = next;
      service.announce();
    },
    stop,
    /** Starts again on the same port, with no memory of sessions. */
    async restart(): Promise<void> {
      await stop();
      service = serve(build);
      await once(http.listen(port, '127.0.0.1'), 'listening');
    },
  };
}

function pageOf({ tools, pageSize = tools.length, nextCursor }: McpServerOptions, cursor: string | undefined) {
  const start = Number(cursor ?? 0);
  const end = start + pageSize;
  const following = end < tools.length ? String(end) : undefined;
  return {
    tools: tools.slice(start, end).map(({ run: _, ...tool }) => ({ inputSchema: { type: 'object' }, ...tool })),
    nextCursor: nextCursor ? nextCursor(cursor) : following,
  } as ListToolsResult;
}

interface Service {
  handle(request: IncomingMessage, response: ServerResponse): Promise<unknown>;
  announce(): void;
  close(): Promise<unknown>;
}

function serve2026(build: () => Server): Service {
  const handler = createMcpHandler(build, { legacy: 'reject' });
  return { handle: toNodeHandler(handler), announce: () => handler.notify.toolsChanged(), close: handler.close };
}

function serve2025(build: () => Server): Service {
  const sessions = new Map<string, { server: Server; transport: NodeStreamableHTTPServerTransport }>();
  return {
    async handle(request, response) {
      const id = request.headers['mcp-session-id'];
      if (typeof id === 'string') {
        return sessions.get(id)?.transport.handleRequest(request, response) ?? response.writeHead(404).end();
      }
      const server = build();
      const transport: NodeStreamableHTTPServerTransport = new NodeStreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (created) => void sessions.set(created, { server, transport }),
        onsessionclosed: (ended) => void sessions.delete(ended),
      });
      await server.connect(transport);
      return transport.handleRequest(request, response);
    },
    announce() {
      for (const { server } of sessions.values()) void server.sendToolListChanged();
    },
    async close() {
      await Promise.all([...sessions.values()].map(({ server }) => server.close()));
      sessions.clear();
    },
  };
}
