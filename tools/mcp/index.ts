import { type ToolSource, TransportError } from '../../core/types/tool.ts';
import { bearerOf } from '../bearer.ts';
import { accountAt } from './account.ts';
import type { Send } from './catalog.ts';
import type { Link } from './link.ts';
import { type McpOptions, parseMcpOptions } from './options.ts';

export type { McpOptions } from './options.ts';

/** The tools of an MCP server. A wrong option throws here; nothing is loaded or connected before the first `list`. */
export function mcp(options: McpOptions): ToolSource {
  const server = parseMcpOptions(options);
  const { account, login } = accountAt(server) ?? {};
  let link: Promise<Link> | undefined;

  const send: Send = async (call, credentials) => {
    if (!link) throw new TransportError(`${server.label} was not called: its connection is closed`, { sent: false });
    if (!server.credential) return (await link).call(call);
    return (await link).callAs(bearerOf(server.credential, credentials), call);
  };

  return {
    name: server.name,
    login,
    async list() {
      link ??= import('./link.ts').then(({ Link }) => new Link(server, send, account));
      return (await link).list();
    },
    async close() {
      const closing = link;
      link = undefined;
      await (await closing)?.close();
    },
  };
}
