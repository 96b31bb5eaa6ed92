import { MutationCache, QueryCache, QueryClient, useQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import type { Role } from '../../core/types/identity.ts';
import type { SignIn } from '../../resources/sign-in.ts';
import { checkConnection, isRefusal, isSignedOut } from './connection.ts';
import { clientFor, currentSignIn, dropKey, type Persona } from './sign-in.ts';
import { snapshotOf } from './snapshot.ts';

const RETRIES = 2;

/** All that the app holds while it acts as one key. No two keys share a cache. */
export function openAccount(signIn: SignIn, actor: Persona) {
  const snapshot = snapshotOf(actor.keyId, () => currentSignIn.get()?.csrfToken === signIn.csrfToken);
  void snapshot.persisterGc();

  function onError(error: unknown): void {
    if (isSignedOut(error)) dropKey(signIn, actor.keyId, error);
    else if (!isRefusal(error)) void checkConnection();
  }

  const cache = new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
    defaultOptions: {
      queries: {
        persister: snapshot.persisterFn,
        networkMode: 'offlineFirst',
        retry(failures, error) {
          onError(error);
          return !isRefusal(error) && failures < RETRIES;
        },
      },
      // A decision fails at once with no connection. Only the outbox keeps anything for later.
      mutations: { networkMode: 'always' },
    },
  });
  return { signIn, actor, cache, onError, api: clientFor(signIn, actor.keyId) };
}

export type Account = ReturnType<typeof openAccount>;

export const AccountContext = createContext<Account | null>(null);

export const useAccount = () => use(AccountContext) as Account;

export const hasRole = ({ role }: Persona, roles: readonly Role[]) =>
  role === 'admin' || roles.some((each) => each === role);

export function useInstallation() {
  const { api } = useAccount();
  return useQuery({ queryKey: ['installation'], queryFn: api.overviews.installation, staleTime: 60_000 });
}
