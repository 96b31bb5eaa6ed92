import { useRoute } from 'wouter';
import { ofFeatures } from '../app/features.ts';
import { SessionList } from './list.tsx';
import { SessionPage } from './session.tsx';

export function SessionsPage() {
  const [, route] = useRoute('/sessions/:id/:tab?');
  const added = ofFeatures('sessionPages').find(({ path }) => path === route?.id);
  if (added) return <added.page />;
  return route ? <SessionPage key={route.id} id={route.id} tab={route.tab} /> : <SessionList />;
}
