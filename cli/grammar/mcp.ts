import type { Command } from 'commander';
import * as parse from '../arguments.ts';
import { configOption, local } from './common.ts';

export function addMcpCommands(program: Command): void {
  const load = () => import('../commands/mcp.ts');
  const mcp = program.command('mcp').description('log in to MCP servers that use OAuth');
  const about = (name: string, description: string) =>
    mcp.command(name).description(description).argument('<name>', 'of its mcp({ … })').addOption(configOption());
  about('login', 'authorize Bridle in a browser, and keep the tokens for every process')
    .option('--port <n>', 'where on loopback the browser comes back to; 0 takes any', parse.integer(0, 65535), 4659)
    .action(local(async () => (await load()).login));
  about('logout', 'delete the tokens').action(local(async () => (await load()).logout));
}
