import { requirePeers } from '../../models/peers.ts';

export const requireMcpSdk = (purpose = 'Serving MCP') =>
  requirePeers(purpose, '@modelcontextprotocol/server', '@modelcontextprotocol/node');

/** Loaded on first use, as most processes serve no MCP. */
export function loadMcpSdk() {
  requireMcpSdk();
  return Promise.all([import('@modelcontextprotocol/server'), import('@modelcontextprotocol/node')]);
}
