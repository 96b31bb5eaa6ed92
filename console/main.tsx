import '@fontsource-variable/inter/wght.css';
import './styles/index.css';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { App } from './app/app.tsx';
import { restoreTheme } from './app/theme.ts';
import { redeemLink } from './data/sign-in.ts';

const BASE = import.meta.env.BASE_URL;

restoreTheme();
const linkProblem = await redeemLink();
// A link that is opened over the running app changes only the fragment.
addEventListener('hashchange', () => location.hash.includes('code=') && location.reload());
if (!location.pathname.startsWith(BASE)) history.replaceState(null, '', BASE);

createRoot(document.getElementById('root') as HTMLElement).render(
  <Router base={BASE.slice(0, -1)}>
    <App linkProblem={linkProblem} />
  </Router>,
);

navigator.serviceWorker?.register(`${BASE}service-worker.js`, { scope: '/' });
