import { QueryClient, useQuery } from '@tanstack/react-query';
import { useActionState } from 'react';
import { anonymous, explain, lastEnding, signInWithKey } from '../data/sign-in.ts';
import { leaveForProvider, type SignInProblem } from '../data/sso.ts';
import { Button, Field } from '../ui/controls.tsx';
import { Notice } from '../ui/states.tsx';
import { Logo } from './logo.tsx';

const ASK_AGAIN_MS = 2000;
const cache = new QueryClient({
  defaultOptions: { queries: { networkMode: 'always', retry: true, retryDelay: ASK_AGAIN_MS } },
});
cache.mount();

/** `arrival` is why the link or the provider's answer that opened this page did not sign in. */
export function SignInPage({ arrival }: { arrival?: SignInProblem }) {
  const { data, failureReason } = useQuery({ queryKey: ['providers'], queryFn: anonymous.signIn.providers }, cache);
  const providers = data?.items ?? [];
  const ending = lastEnding.useValue();
  const askAgain = arrival?.isWrongAccount ?? false;
  const [problem, signIn, busy] = useActionState(
    (_: string | undefined, form: FormData) =>
      (form.has('provider')
        ? leaveForProvider(`${form.get('provider')}`, askAgain)
        : signInWithKey(`${form.get('key')}`.trim())
      ).then(() => undefined, explain),
    arrival?.message,
  );
  return (
    <main className="sign-in">
      <title>Sign in · Bridle</title>
      <div className="stack">
        <Logo size={40} />
        <h1>Sign in to Bridle</h1>
        {problem ? <Notice tone="bad">{problem}</Notice> : ending && <Notice tone="warn">{ending}</Notice>}
        {!problem && !data && failureReason && <Notice tone="warn">{explain(failureReason)}</Notice>}
        {providers.map(({ name, label }) => (
          <form key={name} action={signIn} className="stack">
            <input type="hidden" name="provider" value={name} />
            <Button type="submit" look="primary" disabled={busy}>
              {askAgain ? `Sign in with ${label} again` : `Sign in with ${label}`}
            </Button>
          </form>
        ))}
        <form action={signIn} className="stack">
          <Field label={providers.length > 0 ? 'Or with an API key' : 'API key'}>
            <input name="key" type="password" required pattern="\s*[!-~]+\s*" placeholder="brk_…" autoComplete="off" />
          </Field>
          <Button type="submit" look={providers.length > 0 ? undefined : 'primary'} disabled={busy}>
            Sign in
          </Button>
        </form>
        {providers.length === 0 && (
          <p className="muted">
            Or get a one-time link: run <code>npx bridle console</code> in the folder where Bridle is running.
          </p>
        )}
      </div>
    </main>
  );
}
