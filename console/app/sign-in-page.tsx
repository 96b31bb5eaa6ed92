import { useActionState } from 'react';
import { messageOf } from '../../values/text.ts';
import { signInWithKey } from '../data/sign-in.ts';
import { Button, Field } from '../ui/controls.tsx';
import { Notice } from '../ui/states.tsx';
import { Logo } from './logo.tsx';

export function SignInPage({ linkProblem }: { linkProblem?: string }) {
  const [problem, submit, busy] = useActionState(
    (_: string | undefined, form: FormData) =>
      signInWithKey(`${form.get('key')}`.trim()).then(() => undefined, messageOf),
    linkProblem,
  );
  return (
    <main className="sign-in">
      <title>Sign in · Bridle</title>
      <form action={submit} className="stack">
        <Logo size={40} />
        <h1>Sign in to Bridle</h1>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <Field label="API key">
          <input name="key" type="password" required pattern="\s*[!-~]+\s*" placeholder="brk_…" autoComplete="off" />
        </Field>
        <Button type="submit" look="primary" disabled={busy}>
          Sign in
        </Button>
        <p className="muted">
          Or get a one-time link: run <code>npx bridle console</code> in the folder where Bridle is running.
        </p>
      </form>
    </main>
  );
}
