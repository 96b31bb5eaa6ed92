import { QueryClientProvider } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import { AccountContext, openAccount } from '../data/account.ts';
import { actingKeyId, currentSignIn } from '../data/sign-in.ts';
import type { SignInProblem } from '../data/sso.ts';
import { LinkOffer } from './link-offer.tsx';
import { Shell } from './shell.tsx';
import { SignInPage } from './sign-in-page.tsx';

export function App({ offeredCode, problem }: { offeredCode: string | null; problem?: SignInProblem }) {
  const [code, setCode] = useState(offeredCode);
  const signIn = currentSignIn.useValue();
  const [arrival, setArrival] = useState(problem);
  if (signIn && arrival) setArrival(undefined);
  const acting = actingKeyId.useValue();
  const actor = signIn?.actors.find(({ keyId }) => keyId === acting) ?? signIn?.actors[0];
  const account = useMemo(() => signIn && actor && openAccount(signIn, actor), [signIn, actor]);
  if (code) return <LinkOffer code={code} current={actor?.name ?? actor?.id} onDone={() => setCode(null)} />;
  if (!account) return <SignInPage arrival={arrival} />;
  return (
    <AccountContext value={account}>
      <QueryClientProvider client={account.cache}>
        <Shell key={[account.signIn.csrfToken, account.signIn.actors.length, account.actor.keyId].join()} />
      </QueryClientProvider>
    </AccountContext>
  );
}
