import { useRoute } from 'wouter';
import { Budgets } from '../budgets/today.tsx';
import { Tabs } from '../ui/controls.tsx';
import { PageHeader, Scroller } from '../ui/layout.tsx';
import { Keys } from './keys.tsx';
import { Switches } from './switches.tsx';

const TABS = [
  { path: 'budgets', name: 'Budgets', page: Budgets },
  { path: 'switches', name: 'Kill switches', page: Switches },
  { path: 'keys', name: 'Keys', page: Keys },
] as const;

export function AdminPage() {
  const path = useRoute('/admin/:path')[1]?.path;
  const shown = TABS.find((tab) => tab.path === path) ?? TABS[0];
  return (
    <div className="pane">
      <PageHeader title="Admin">
        <span className="grow" />
        <Tabs
          label="Admin"
          tabs={TABS.map((tab) => ({ name: tab.name, href: `/admin/${tab.path}`, current: tab === shown }))}
        />
      </PageHeader>
      <Scroller label={shown.name} wide>
        <shown.page />
      </Scroller>
    </div>
  );
}
