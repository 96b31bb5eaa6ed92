import { onTestFinished } from 'vitest';
import type { Tool, ToolSource } from '../../core/types/tool.ts';
import { type McpOptions, mcp } from '../../tools/mcp/index.ts';
import type { JsonObject } from '../../values/json.ts';

/** A source that closes when the current test ends. */
export function openSource(options: McpOptions): ToolSource {
  const source = mcp(options);
  onTestFinished(() => source.close());
  return source;
}

export async function toolNames(source: ToolSource): Promise<string[]> {
  return (await source.list()).tools.map(({ spec }) => spec.name);
}

export async function toolNamed(source: ToolSource, name: string): Promise<Tool> {
  const { tools, problems } = await source.list();
  const tool = tools.find(({ spec }) => spec.name === name);
  if (!tool) throw new Error(`No tool ${name}. ${problems.join('; ')}`);
  return tool;
}

export async function runTool(tool: Tool, args: JsonObject = {}, signal: AbortSignal = new AbortController().signal) {
  const caller = { tenant: 'default', sessionId: 'session', actor: 'operator', subject: undefined, metadata: {} };
  return tool.run(args, { ...caller, idempotencyKey: 'key-1', signal });
}

export async function callTool(source: ToolSource, name: string, args?: JsonObject, signal?: AbortSignal) {
  return runTool(await toolNamed(source, name), args, signal);
}
