import type { Login } from '../core/types/tool.ts';
import { BridleError } from '../values/errors.ts';
import { loadConfigFile } from './config-file.ts';
import { resolveConfig } from './features.ts';
import { homeIn, onOwnDatabase } from './local/own-database.ts';
import { lendVault, sourcesOf } from './vault.ts';

/** Works on the login of the config's server of this name, in the database that a harness would use. */
export async function withLogin<Result>(
  { name, configFile, env }: { name: string; configFile?: string; env: NodeJS.ProcessEnv },
  work: (login: Login) => Promise<Result>,
): Promise<Result> {
  const settings = resolveConfig(await loadConfigFile(configFile), env);
  const sources = sourcesOf(settings).filter(({ login }) => login);
  const [login, ...others] = sources.flatMap((source) => (source.name === name ? (source.login ?? []) : []));
  if (!login) {
    const known = sources.map((source) => source.name).join(', ') || 'none';
    const problem = `No mcp({ … }) named "${name}" has oauth.grant 'authorization_code'. Those that have: ${known}.`;
    throw new BridleError('invalid_request', problem);
  }
  if (others.some(({ account }) => account !== login.account)) {
    throw new BridleError('invalid_config', `Several MCP servers are named "${name}". Give each a name of its own.`);
  }
  return onOwnDatabase(env, async (database) => {
    await lendVault(settings, database, env, homeIn(env));
    return work(login);
  });
}
