import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import type { JsonObject } from '../../values/json.ts';

const SCRIPT = fileURLToPath(new URL('./mcp-stdio-server.mjs', import.meta.url));

type LogEntry = { started: number } | { called: string; args: JsonObject; idempotencyKey: string };

/** The options that make `mcp()` start the stdio fixture, and what its processes have done during the current test. */
export function stdioMcpServer(mode: '2026' | '2025' | 'hang' | 'crash' = '2026') {
  const folder = mkdtempSync(join(tmpdir(), 'bridle-mcp-'));
  const logFile = join(folder, 'log');
  writeFileSync(logFile, '');
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const entries = (): LogEntry[] =>
    readFileSync(logFile, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return {
    options: { command: [process.execPath, SCRIPT, mode], env: { MCP_LOG: logFile } },
    pids: () => entries().flatMap((entry) => ('started' in entry ? [entry.started] : [])),
    calls: () => entries().filter((entry) => 'called' in entry),
  };
}
