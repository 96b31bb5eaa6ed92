import { z } from 'zod';
import type { Tool, ToolContext, ToolListing } from '../../core/types/tool.ts';
import { cleanJson, describeIssues, isJsonObject, type JsonObject, nestsDeeperThan } from '../../values/json.ts';
import { LIMITS } from '../../values/limits.ts';
import { cleanText, clip, messageOf } from '../../values/text.ts';
import { describeTool } from '../options.ts';
import type { Call } from './connection.ts';
import type { Server } from './options.ts';
import type { ServerList } from './pages.ts';
import { argumentParser } from './schema.ts';

export type Send = (call: Call, credentials: ToolContext['credentials']) => Promise<unknown>;

const MAX_DESCRIPTION_CHARS = 16_000;
const MAX_SCHEMA_CHARS = 200_000;

// Annotations such as readOnlyHint are ignored, because a server's claims about its own tools are not trusted.
const definition = z.object({
  name: z.string().regex(/^\P{C}{1,128}$/u, 'expected up to 128 printable characters'),
  description: z.string().nullish(),
  inputSchema: z
    .custom<JsonObject>(
      (schema) => isJsonObject(schema) && (schema.type ?? 'object') === 'object',
      'expected an object schema',
    )
    .refine((schema) => !nestsDeeperThan(LIMITS.jsonDepth, schema), { error: 'nests too deeply', abort: true })
    .refine((schema) => JSON.stringify(schema).length <= MAX_SCHEMA_CHARS, 'is too large'),
});

/** Joins what a server lists to the config. One bad entry costs only that tool. */
export function catalogOf(server: Server, { entries, cutShort }: ServerList, send: Send): ToolListing {
  const tools: Tool[] = [];
  const problems = cutShort ? [cutShort] : [];
  const listed = new Set<string>();
  for (const entry of entries) {
    const name = isJsonObject(entry) && typeof entry.name === 'string' ? entry.name : '';
    try {
      if (name && listed.has(name)) throw new Error('an earlier tool has the same name');
      listed.add(name);
      if (server.exclude.includes(name) || server.include?.includes(name) === false) continue;
      tools.push(toolOf(server, entry, send));
    } catch (error) {
      problems.push(
        server.redact(`has a tool ${JSON.stringify(clip(name, 128))} that is set aside: ${messageOf(error)}`),
      );
    }
  }
  for (const name of new Set([...server.configured.keys(), ...(server.include ?? []), ...server.exclude])) {
    if (!listed.has(name)) problems.push(`does not list the configured tool ${JSON.stringify(name)}`);
  }
  return { tools, problems: problems.map((problem) => `${server.label} ${problem}`) };
}

function toolOf(server: Server, entry: unknown, send: Send): Tool {
  const parsed = definition.safeParse(entry);
  if (!parsed.success) throw new Error(describeIssues(parsed.error.issues));
  const { name, description, inputSchema } = parsed.data;
  const parse = argumentParser(inputSchema);
  const { $schema: _, ...shown } = cleanJson(inputSchema);
  const about = {
    name: server.prefix + name,
    description: cleanText(clip(description || name, MAX_DESCRIPTION_CHARS)),
    inputSchema: shown,
  };
  const described = describeTool(about, server.configured.get(name) ?? server.defaults, 'queued');
  const { timeoutMs } = described.spec;
  return {
    ...described,
    spec: { ...described.spec, backend: server.name },
    ...(server.credential && { credentials: [...new Set([server.credential, ...(described.credentials ?? [])])] }),
    parse: async (args) => parse(args),
    run: (args: JsonObject, { signal, idempotencyKey, credentials }) =>
      send({ name, inputSchema, args, timeoutMs, signal, idempotencyKey }, credentials),
  };
}
