import { useRoute } from 'wouter';
import { SessionList } from './list.tsx';
import { SessionPage } from './session.tsx';

export function SessionsPage() {
  const [, route] = useRoute('/sessions/:id/:tab?');
  return route ? <SessionPage key={route.id} id={route.id} tab={route.tab} /> : <SessionList />;
}
