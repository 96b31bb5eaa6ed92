// The gate as an MCP server: other agents' clients call the tools, under the same rules.
import type { Feature } from '../feature.ts';
import { options } from './options.ts';

export type {} from './options.ts';

export const mcpEndpoint: Feature = {
  name: 'mcp-endpoint',
  options,
  async serve(services) {
    const { mcpRoutes } = await import('./routes.ts');
    return { extendApp: (app) => mcpRoutes(app, services) };
  },
};
