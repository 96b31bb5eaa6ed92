// A stand-in for an MCP server that you already have. It knows nothing of Bridle, and does whatever it is asked.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const notes = new Map([
  ['draft-menu', 'Soup on Monday.'],
  ['contract', 'The lease runs until June.'],
]);
const inputSchema = z.object({ name: z.string() });
const answer = (text, isError = false) => ({ content: [{ type: 'text', text }], isError });

serveStdio(() => {
  const server = new McpServer({ name: 'notes', version: '1.0.0' });
  server.registerTool('list_notes', { description: 'List the notes' }, () => answer([...notes.keys()].join(', ')));
  server.registerTool('read_note', { description: 'Read a note', inputSchema }, ({ name }) =>
    notes.has(name) ? answer(notes.get(name)) : answer(`There is no note ${name}.`, true),
  );
  server.registerTool('delete_note', { description: 'Delete a note', inputSchema }, ({ name }) =>
    notes.delete(name) ? answer(`Deleted ${name}.`) : answer(`There is no note ${name}.`, true),
  );
  server.registerTool('delete_all', { description: 'Delete every note' }, () => {
    notes.clear();
    return answer('Deleted everything.');
  });
  return server;
});
