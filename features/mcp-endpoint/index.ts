// The gate as an MCP server: other agents' clients call the tools, under the same rules.
import { requireMcpSdk } from '../../api/mcp/sdk.ts';
import type { Feature } from '../feature.ts';
import { options } from './options.ts';

export type {} from './options.ts';

export const mcpEndpoint: Feature = {
  name: 'mcp-endpoint',
  options,
  // The endpoint needs no option, so only these show that it is meant. Otherwise its first request names what is missing.
  async preflight({ mcp, agents }) {
    const isGateOnly = [...agents.values()].every(({ models }) => models.fetch.length === 0);
    if (isGateOnly || mcp.hosts.length + mcp.origins.length > 0) requireMcpSdk();
  },
  async serve(services) {
    const { mcpRoutes } = await import('./routes.ts');
    return { extendApp: (app) => mcpRoutes(app, services) };
  },
};
