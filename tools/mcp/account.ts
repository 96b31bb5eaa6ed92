// A server that a person logs in to. Nothing here loads the SDK before it is needed.

import type { Login, Vault } from '../../core/types/tool.ts';
import { sha256 } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import type { Server } from './options.ts';
import type { Account } from './stored-login.ts';

export function accountAt(server: Server): { account: Account; login: Login } | undefined {
  const { name, endpoint } = server;
  if (!('url' in endpoint) || endpoint.oauth?.grant !== 'authorization_code') return undefined;
  const { url, oauth } = endpoint;
  // Under another URL or client the login is not found, so its tokens go nowhere else.
  const key = `mcp:${sha256(JSON.stringify([name, url.href, oauth.issuer, oauth.clientId]))}`;
  let lent: Vault | undefined;
  const vault = () => {
    if (lent) return lent;
    throw new BridleError('setup_failed', "It is in a harness's database, which this process has not opened.");
  };
  const account = { key, name, url, oauth, vault };
  const login: Login = {
    account: key,
    keepIn(given) {
      lent = given;
    },
    logIn: async (options) => (await import('./login.ts')).logIn(server, account, options),
    logOut: async () => (await import('./login.ts')).logOut(account),
  };
  return { account, login };
}
