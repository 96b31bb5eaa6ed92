// Checks of what the config describes.

import { NO_MODEL, resolveConfig, type Settings } from '../../config/settings.ts';
import type { ToolSource } from '../../core/types/tool.ts';
import { outputOf } from '../../features/guests/adapters/workspace.ts';
import type { GuestSettings } from '../../features/guests/contract.ts';
import { messageOf } from '../../values/text.ts';
import { modelsIn } from '../../workers/checks/models.ts';
import { findConfigFile, loadConfigFile } from '../../workers/config-file.ts';
import { type Finding, failed, note, ok, type Result } from '../finding.ts';
import { count } from '../views/layout.ts';
import { checkModel, type ModelCheckOptions } from './models.ts';

export interface AgentCheckOptions extends ModelCheckOptions {
  config?: string;
}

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
  const tools = new Set(agents.flatMap((agent) => agent.tools));
  const sources = new Set(agents.flatMap((agent) => agent.sources));
  const guests = new Set(agents.flatMap(({ guest }) => guest ?? []));
  const findings = await Promise.all([
    { check: 'Config', ...ok(`${path}: ${count(agents.length, 'agent')}, ${count(tools.size, 'tool')}`) },
    ...modelsIn(settings).map(async (model) =>
      (await checkModel(model, options)).map((result) => ({ check: 'Model', ...result })),
    ),
    ...[...sources].map(async (source) => ({ check: 'MCP server', ...(await checkServer(source)) })),
    ...[...guests].map(async (guest) => ({ check: 'Guest', ...(await checkGuest(guest)) })),
  ]);
  return findings.flat();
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

async function checkServer(source: ToolSource): Promise<Result> {
  if (source.login) return note(`${source.name} is not tried: its login is in the harness's database.`);
  const { tools, problems } = await source.list().finally(() => source.close());
  if (problems.length === 0) return ok(`${source.name}: ${count(tools.length, 'tool')}`);
  return failed(problems.join('\n'), 'Start the server, or correct its mcp({ … }) entry in the config.');
}
