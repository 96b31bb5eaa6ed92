import { Brain, Inbox, MessagesSquare, SlidersHorizontal } from 'lucide-react';
import { useHotkeys } from 'react-hotkeys-hook';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import { AdminPage } from '../admin/page.tsx';
import { useLiveUpdates } from '../data/live.ts';
import { MemoryPage } from '../memory/page.tsx';
import { ReviewPage } from '../review/page.tsx';
import { useOpenCount } from '../review/queries.ts';
import { SessionsPage } from '../sessions/page.tsx';
import { compact } from '../ui/format.ts';
import { Boundary, Empty } from '../ui/states.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { AccountMenu } from './account-menu.tsx';
import { DroppedKey } from './dropped-key.tsx';
import { ofFeatures, type Section } from './features.ts';
import { Logo } from './logo.tsx';
import { SyncBar } from './sync-bar.tsx';

const SECTIONS: Section[] = [
  { path: '/review', name: 'Review', hotkey: 'r', icon: Inbox, page: ReviewPage },
  { path: '/sessions', name: 'Sessions', hotkey: 's', icon: MessagesSquare, page: SessionsPage },
  { path: '/memory', name: 'Memory', hotkey: 'm', icon: Brain, page: MemoryPage },
  ...ofFeatures('sections'),
  { path: '/admin', name: 'Admin', hotkey: 'a', icon: SlidersHorizontal, page: AdminPage },
];

export function Shell() {
  const [location] = useLocation();
  useLiveUpdates();
  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the page
      </a>
      <header className="brand">
        <Logo size={22} /> Bridle
      </header>
      <nav aria-label="Sections">
        {SECTIONS.map((section) => (
          <SectionLink key={section.path} {...section} />
        ))}
      </nav>
      <AccountMenu sections={SECTIONS} />
      <main id="main" tabIndex={-1}>
        <SyncBar />
        <DroppedKey />
        <Boundary resetOn={location}>
          <Switch>
            {SECTIONS.map(({ path, page }) => (
              <Route key={path} path={`${path}/*?`} component={page} />
            ))}
            <Route path="/">
              <Redirect to="/review" replace />
            </Route>
            <Empty title="There is no such page">
              <Link href="/review">Go to Review</Link>
            </Empty>
          </Switch>
        </Boundary>
        <Toasts />
      </main>
    </div>
  );
}

function SectionLink({ path, name, hotkey, icon: Icon }: Section) {
  const [location, navigate] = useLocation();
  useHotkeys(`g>${hotkey}`, () => navigate(path));
  return (
    <Link href={path} aria-current={location.startsWith(path) ? 'page' : undefined}>
      <Icon aria-hidden />
      <span>{name}</span>
      {path === '/review' && <OpenCount />}
    </Link>
  );
}

function OpenCount() {
  const count = useOpenCount();
  return count > 0 && <span className="count">{compact(count)}</span>;
}
