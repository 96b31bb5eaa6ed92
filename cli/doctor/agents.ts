// Checks of what the config describes.
import type { GuestSettings } from '../../core/guest.ts';
import type { Model } from '../../core/model.ts';
import { messageOf } from '../../core/text.ts';
import type { ToolSource } from '../../core/tool.ts';
import { originOf } from '../../core/transcript.ts';
import { outputOf } from '../../guests/workspace.ts';
import { NO_MODEL, resolveConfig, type Settings } from '../../workers/config.ts';
import { findConfigFile, loadConfigFile } from '../../workers/config-file.ts';
import { type Finding, failed, note, ok, type Result } from '../finding.ts';
import { count } from '../views/layout.ts';

export interface AgentCheckOptions {
  config?: string;
  callModel?: true;
}

const MODEL_TIMEOUT_MS = 60_000;

/** `served` says that a harness answers, and so that this folder needs no config of its own. */
export async function checkAgents(options: AgentCheckOptions, served: boolean): Promise<Finding[]> {
  const path = findConfigFile(options.config);
  if (!path && !options.config && served) {
    return [{ check: 'Config', ...note('There is none here, which client commands do not need.') }];
  }
  let settings: Settings;
  try {
    settings = resolveConfig(await loadConfigFile(options.config), process.env);
  } catch (error) {
    const message = messageOf(error);
    return [{ check: message === NO_MODEL ? 'Model' : 'Config', ...failed(message) }];
  }
  const agents = [...settings.agents.values()];
  const tenants = [...settings.tenants.values()];
  const models = [
    ...agents,
    ...Object.values(settings.audiences),
    ...tenants,
    ...tenants.flatMap(({ audiences }) => Object.values(audiences)),
  ]
    .flatMap((each) => Object.values(each.models ?? {}).flat())
    .flatMap(({ model }) => ('call' in model ? model : []));
  const tools = new Set(agents.flatMap((agent) => agent.tools));
  const sources = new Set(agents.flatMap((agent) => agent.sources));
  const guests = new Set(agents.flatMap(({ guest }) => guest ?? []));
  return Promise.all([
    { check: 'Config', ...ok(`${path}: ${count(agents.length, 'agent')}, ${count(tools.size, 'tool')}`) },
    ...[...new Set(models)].map(async (model) => ({ check: 'Model', ...(await checkModel(model, options)) })),
    ...[...sources].map(async (source) => ({ check: 'MCP server', ...(await checkServer(source)) })),
    ...[...guests].map(async (guest) => ({ check: 'Guest', ...(await checkGuest(guest)) })),
  ]);
}

async function checkGuest({ adapter, confinement }: GuestSettings): Promise<Result> {
  try {
    if (!confinement.trusted) await outputOf(confinement, ['true']);
  } catch (error) {
    // An adapter with nothing to check may start no program, and so need no sandbox.
    return (adapter.check ? failed : note)(`${adapter.runtime}: ${messageOf(error)}`);
  }
  try {
    const found = `${adapter.runtime}: ${(await adapter.check?.(confinement)) ?? 'is configured, and has no check'}`;
    if (confinement.trusted) return note(`${found}. It is trusted, so it can read the signing key and the database.`);
    return ok(`${found}. Its programs are confined by bubblewrap.`);
  } catch (error) {
    return failed(
      `${adapter.runtime}: ${messageOf(error)}`,
      'Install it as docs/guests.md says, or correct its path or guest.readable in the config.',
    );
  }
}

async function checkModel(model: Model, { callModel }: AgentCheckOptions): Promise<Result> {
  const name = originOf(model);
  if (!callModel) return ok(`${name} is configured; --call-model tries it`);
  const request = { system: 'Reply with one word.', tools: [], messages: [{ role: 'user', text: 'Ready?' }] } as const;
  return model.call(request, { signal: AbortSignal.timeout(MODEL_TIMEOUT_MS), onText() {} }).then(
    () => ok(`${name} answers`),
    (error) => failed(`${name}: ${messageOf(error)}`, "Check the model's name, its key and its address."),
  );
}

async function checkServer(source: ToolSource): Promise<Result> {
  if (source.login) return note(`${source.name} is not tried: its login is in the harness's database.`);
  const { tools, problems } = await source.list().finally(() => source.close());
  if (problems.length === 0) return ok(`${source.name}: ${count(tools.length, 'tool')}`);
  return failed(problems.join('\n'), 'Start the server, or correct its mcp({ … }) entry in the config.');
}
