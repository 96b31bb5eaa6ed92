import { useRoute } from 'wouter';
import { ofFeatures } from '../app/features.ts';
import { Tabs } from '../ui/controls.tsx';
import { PageHeader } from '../ui/layout.tsx';
import { Overview } from './overview.tsx';
import { Runs } from './runs.tsx';

const TABS = [
  { path: '', name: 'Overview', page: Overview },
  { path: 'runs', name: 'Runs', page: Runs },
] as const;

export function GradeboardPage() {
  const [, route] = useRoute('/gradeboard/:path/:id?');
  const tabs = [...TABS, ...ofFeatures('gradeboardTabs')];
  const shown = tabs.find(({ path }) => path === route?.path) ?? TABS[0];
  return (
    <div className="pane">
      <PageHeader title="Gradeboard">
        <span className="grow" />
        <Tabs
          label="Gradeboard"
          tabs={tabs.map((tab) => ({ name: tab.name, href: `/gradeboard/${tab.path}`, current: tab === shown }))}
        />
      </PageHeader>
      <shown.page id={route?.id} />
    </div>
  );
}
