import type { Database } from './store/database.ts';
import type { Config } from './workers/config.ts';
import type { Harness, HarnessOptions } from './workers/harness.ts';

export type { Guardrail } from './activities/agents.ts';
export { type SmsToolOptions, smsTool } from './activities/sms/tool.ts';
export { BridleError } from './core/errors.ts';
export type { Grader, HookContext, Hooks, Observation } from './core/gradeboard/hooks.ts';
export type { Backend } from './core/gradeboard/population.ts';
export { type Guest, type GuestAdapter, GuestError, type GuestSetup } from './core/guest.ts';
export type { Subject } from './core/identity.ts';
export type { Lesson } from './core/lessons.ts';
export { type Model, ModelError, type ModelReply, type ModelRequest } from './core/model.ts';
export type { StatedFact } from './core/policy.ts';
export { type Tier, type Tool, type ToolContext, ToolRefusal, TransportError } from './core/tool.ts';
export { restoreFiles, snapshotFiles } from './guests/files.ts';
export { type HermesOptions, hermes } from './guests/hermes.ts';
export { type OpenClawOptions, openclaw } from './guests/openclaw.ts';
export { soulOf } from './guests/soul.ts';
export { inWorkspace, type Workspace } from './guests/workspace.ts';
export { modelsFromEnvironment } from './models/environment.ts';
export type { ModelOptions } from './models/options.ts';
export { type DelegateOptions, delegateTool } from './tools/delegate.ts';
export { type DocumentToolOptions, documentTools } from './tools/documents/index.ts';
export { type FileToolsOptions, fileTools } from './tools/files/index.ts';
export { type HttpToolsOptions, httpTools } from './tools/http/index.ts';
export { type MailToolOptions, mailTool } from './tools/mail/index.ts';
export { type McpOptions, mcp } from './tools/mcp/index.ts';
export { type SqlOptions, type SqlTermsOptions, sqlTerms, sqlTools } from './tools/sql/index.ts';
export { type ToolDefinition, tool } from './tools/tool.ts';
export { type AgentConfig, type Config, defineConfig } from './workers/config.ts';
export type { Harness, HarnessOptions };

/** Runs Bridle in this process: the API on loopback, a worker, and Temporal and PostgreSQL unless you name your own. */
export async function createHarness(config: Config, options: HarnessOptions = {}): Promise<Harness> {
  // Loaded here, so that a config file can import this package without loading Temporal.
  const { startHarness } = await import('./workers/harness.ts');
  return startHarness(config, options);
}

export type EmbeddedDatabase = Pick<Database, 'query' | 'script' | 'close'>;

/** A PostgreSQL in `folder`, for a tool's own data. It syncs to disk, and only one process may have it open. */
export async function openEmbeddedDatabase(folder: string): Promise<EmbeddedDatabase> {
  return (await import('./store/embedded.ts')).openEmbedded(folder);
}
export type { Email } from './channels/media/email.ts';
