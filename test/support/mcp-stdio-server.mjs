// An MCP server on stdio: node mcp-stdio-server.mjs [2026 | 2025 | hang | crash]
// If MCP_LOG names a file, each start and each call appends a line of JSON to it.
import { appendFileSync } from 'node:fs';

const mode = process.argv[2] ?? '2026';
const log = (entry) => process.env.MCP_LOG && appendFileSync(process.env.MCP_LOG, `${JSON.stringify(entry)}\n`);

log({ started: process.pid });
console.error('fixture diagnostics on stderr');
if (mode === 'crash') process.exit(1);
if (mode === 'hang') await new Promise(() => setInterval(() => {}, 1000));

const { Server } = await import('@modelcontextprotocol/server');
const { StdioServerTransport, serveStdio } = await import('@modelcontextprotocol/server/stdio');

const text = (value) => ({ content: [{ type: 'text', text: value }] });
const takesText = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };

const tools = {
  echo: { inputSchema: takesText, run: (args) => text(args.text) },
  fail: { inputSchema: takesText, run: (args) => ({ ...text(args.text), isError: true }) },
  about: {
    run: () => ({ content: [], structuredContent: { pid: process.pid, cwd: process.cwd(), env: process.env } }),
  },
  exit: { run: () => process.exit(1) },
  add_tool: {
    async run(_args, server) {
      tools.added = { run: () => text('added') };
      await server.sendToolListChanged();
      return text('ok');
    },
  },
};

function build() {
  const server = new Server({ name: 'fixture', version: '1' }, { capabilities: { tools: { listChanged: true } } });
  server.setRequestHandler('tools/list', () => ({
    tools: Object.entries(tools).map(([name, { inputSchema = { type: 'object' } }]) => ({ name, inputSchema })),
  }));
  server.setRequestHandler('tools/call', ({ params: { name, arguments: args, _meta } }) => {
    log({ called: name, args, idempotencyKey: _meta?.['bridle/idempotencyKey'] });
    return tools[name].run(args, server);
  });
  return server;
}

if (mode === '2025') await build().connect(new StdioServerTransport());
else serveStdio(build, { legacy: 'reject' });
