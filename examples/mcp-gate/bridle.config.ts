import { defineConfig, mcp } from 'bridle-harness';

export default defineConfig({
  // The MCP client brings its own model.
  models: false,
  tools: [
    mcp({
      name: 'notes',
      command: ['node', 'notes-server.mjs'],
      exclude: ['delete_all'],
      // A tool that is given no tier is irreversible, so the client can only propose it.
      tools: {
        list_notes: { tier: 'read' },
        read_note: { tier: 'read' },
        delete_note: {
          requires: [{ tool: 'read_note', same: ['name'] }],
          autoApprove: 'args.name.startsWith("draft-")',
        },
      },
    }),
  ],
});
