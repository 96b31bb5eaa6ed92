import { withLogin } from '../../workers/mcp-logins.ts';
import type { Output } from '../output.ts';

const PATIENCE_MS = 10 * 60_000;

export async function login(output: Output, name: string, { config, port }: { config?: string; port: number }) {
  const onUrl = (url: string) => output.narrate(`Open this in a browser on this machine:\n\n${url}\n\n`);
  const { renews } = await withLogin({ name, configFile: config, env: process.env }, ({ logIn }) =>
    logIn({ port, onUrl, signal: AbortSignal.timeout(PATIENCE_MS) }),
  );
  const caveat = renews ? '' : ' It gave no refresh token, so the login ends when its access token does.';
  output.result({ name, renews }, `Logged in to ${name}.${caveat}`);
}

export async function logout(output: Output, name: string, { config }: { config?: string }) {
  await withLogin({ name, configFile: config, env: process.env }, ({ logOut }) => logOut());
  output.result({ name }, `Bridle holds no login to ${name} now.`);
}
