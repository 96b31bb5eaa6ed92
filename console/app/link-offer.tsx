import { useActionState } from 'react';
import { redeemLink } from '../data/sign-in.ts';
import { Button } from '../ui/controls.tsx';
import { Notice } from '../ui/states.tsx';
import { Logo } from './logo.tsx';

/** Asks before a link takes the place of the browser's sign-in. */
export function LinkOffer({ code, current, onDone }: { code: string; current?: string; onDone(): void }) {
  const [problem, redeem, busy] = useActionState<string | undefined>(async () => {
    const failure = await redeemLink(code);
    if (!failure) onDone();
    return failure;
  }, undefined);
  return (
    <main className="sign-in">
      <title>Sign in · Bridle</title>
      <form action={redeem} className="stack">
        <Logo size={40} />
        <h1>Sign in with this link?</h1>
        <p className="soft">
          Every tab would then act as whoever made the link{current && `, and no longer as ${current}`}. Use it only if
          you asked for it.
        </p>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <Button type="submit" look="primary" disabled={busy}>
          Use the link
        </Button>
        <Button onClick={onDone}>Keep my sign-in</Button>
      </form>
    </main>
  );
}
