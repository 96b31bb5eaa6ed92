// Checks of what the config describes.

import { type Finding, failed, note, ok, type Result } from '../../config/finding.ts';
import { NO_MODEL, type Settings } from '../../config/settings.ts';
import type { ToolSource } from '../../core/types/tool.ts';
import { messageOf } from '../../values/text.ts';
import { modelsIn } from '../../workers/checks/models.ts';
import { findConfigFile, loadConfigFile } from '../../workers/config-file.ts';
import { FEATURES, resolveConfig } from '../../workers/features.ts';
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

  const findings = await Promise.all([
    { check: 'Config', ...ok(`${path}: ${count(agents.length, 'agent')}, ${count(tools.size, 'tool')}`) },
    ...modelsIn(settings).map(async (model) =>
      (await checkModel(model, options)).map((result) => ({ check: 'Model', ...result })),
    ),
    ...[...sources].map(async (source) => ({ check: 'MCP server', ...(await checkServer(source)) })),
    ...FEATURES.map((feature) => checkFeature(feature, settings)),
  ]);
  return findings.flat();
}

/** What would stop the start-up is a failure too, unless the feature has already reported one. */
async function checkFeature(feature: (typeof FEATURES)[number], settings: Settings): Promise<Finding[]> {
  const findings = (await feature.diagnose?.(settings)) ?? [];
  if (findings.some(({ status }) => status === 'failed')) return findings;
  try {
    await feature.preflight?.(settings);
    return findings;
  } catch (error) {
    return [...findings, { check: 'Start-up', ...failed(messageOf(error)) }];
  }
}

async function checkServer(source: ToolSource): Promise<Result> {
  if (source.login) return note(`${source.name} is not tried: its login is in the harness's database.`);
  const { tools, problems } = await source.list().finally(() => source.close());
  if (problems.length === 0) return ok(`${source.name}: ${count(tools.length, 'tool')}`);
  return failed(problems.join('\n'), 'Start the server, or correct its mcp({ … }) entry in the config.');
}
