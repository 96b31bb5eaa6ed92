import type { Config } from './config/config.ts';
// Features add their options and their events to the kernel's types.
import type {} from './features/index.ts';
import type { Database } from './store/database.ts';
import type { Harness, HarnessOptions } from './workers/harness.ts';

export type { CredentialResolver, Guardrail, Instructions } from './activities/agents.ts';
export { type AgentConfig, type Config, defineConfig } from './config/config.ts';
export type { Subject } from './core/types/identity.ts';
export type { Lesson } from './core/types/lessons.ts';
export { type Model, ModelError, type ModelReply, type ModelRequest } from './core/types/model.ts';
export type { StatedFact } from './core/types/policy.ts';
export {
  CredentialRejected,
  type Tier,
  type Tool,
  type ToolContext,
  ToolRefusal,
  TransportError,
} from './core/types/tool.ts';
export { type DocumentToolOptions, documentTools } from './features/documents/tools.ts';
export type { Grader, HookContext, Hooks, Observation } from './features/evals/schema/hooks.ts';
export type { Backend } from './features/evals/schema/population.ts';
export { restoreFiles, snapshotFiles } from './features/guests/adapters/files.ts';
export { type HermesOptions, hermes } from './features/guests/adapters/hermes.ts';
export { type OpenClawOptions, openclaw } from './features/guests/adapters/openclaw.ts';
export { soulOf } from './features/guests/adapters/soul.ts';
export { inWorkspace, type Workspace } from './features/guests/adapters/workspace.ts';
export { type Guest, type GuestAdapter, GuestError, type GuestSetup } from './features/guests/contract.ts';
export { type SmsToolOptions, smsTool } from './features/telephony/sms/tool.ts';
export {
  type ActivityToolDefinition,
  activityTool,
  type WorkflowToolDefinition,
  workflowTool,
} from './features/temporal/tools/index.ts';
export { modelsFromEnvironment } from './models/environment.ts';
export type { ModelOptions } from './models/options.ts';
export { type AiSdkToolOptions, aiSdkTool, aiSdkTools } from './tools/ai-sdk.ts';
export { type ClientToolDefinition, clientTool } from './tools/client-tool.ts';
export {
  type AgentToolOptions,
  agentTool,
  type DelegateOptions,
  delegateTool,
  type HandoffOptions,
  handoffTool,
} from './tools/delegate.ts';
export { type FileToolsOptions, fileTools } from './tools/files/index.ts';
export { type HttpToolsOptions, httpTools } from './tools/http/index.ts';
export { type MailToolOptions, mailTool } from './tools/mail/index.ts';
export { type McpOptions, mcp } from './tools/mcp/index.ts';
export { type SqlOptions, type SqlTermsOptions, sqlTerms, sqlTools } from './tools/sql/index.ts';
export { type ToolDefinition, tool } from './tools/tool.ts';
export { BridleError } from './values/errors.ts';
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
  return (await import('./workers/local/embedded-databases.ts')).shareEmbedded(folder);
}
export type { Email } from './features/inputs/readers/email.ts';
