import { QueryClientProvider } from '@tanstack/react-query';
import { useMemo } from 'react';
import { AccountContext, openAccount } from '../data/account.ts';
import { actingKeyId, currentSignIn } from '../data/sign-in.ts';
import { Shell } from './shell.tsx';
import { SignInPage } from './sign-in-page.tsx';

export function App({ linkProblem }: { linkProblem?: string }) {
  const signIn = currentSignIn.useValue();
  const acting = actingKeyId.useValue();
  const actor = signIn?.actors.find(({ keyId }) => keyId === acting) ?? signIn?.actors[0];
  const account = useMemo(() => signIn && actor && openAccount(signIn, actor), [signIn, actor]);
  if (!account) return <SignInPage linkProblem={linkProblem} />;
  return (
    <AccountContext value={account}>
      <QueryClientProvider client={account.cache}>
        <Shell key={[account.signIn.csrfToken, account.signIn.actors.length, account.actor.keyId].join()} />
      </QueryClientProvider>
    </AccountContext>
  );
}
