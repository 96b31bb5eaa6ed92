import './app/no-eval.ts';
import '@fontsource-variable/inter/wght.css';
import './styles/index.css';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { App } from './app/app.tsx';
import { restoreTheme } from './app/theme.ts';
import { currentSignIn, redeemLink, takeLinkCode } from './data/sign-in.ts';
import { returnFromProvider } from './data/sso.ts';
import { muteShortcutsWhileTyping } from './ui/typing.ts';
import { guardUnsentInput } from './ui/unsent.ts';

const BASE = import.meta.env.BASE_URL;

restoreTheme();
muteShortcutsWhileTyping();
guardUnsentInput();
const code = takeLinkCode();
// Anyone can send a link, so one never replaces a sign-in unasked.
const offeredCode = currentSignIn.get() && code;
const linkProblem = code && !offeredCode ? await redeemLink(code) : undefined;
const problem = linkProblem ? { message: linkProblem } : await returnFromProvider();
// A link that is opened over the running app changes only the fragment.
addEventListener('hashchange', () => location.hash.includes('code=') && location.reload());
if (!location.pathname.startsWith(BASE)) history.replaceState(null, '', BASE);

createRoot(document.getElementById('root') as HTMLElement).render(
  <Router base={BASE.slice(0, -1)}>
    <App offeredCode={offeredCode} problem={problem} />
  </Router>,
);

navigator.serviceWorker?.register(`${BASE}service-worker.js`, { scope: '/' });
