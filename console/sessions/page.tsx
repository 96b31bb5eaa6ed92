import { useRoute } from 'wouter';
import { CallPage } from '../telephony/page.tsx';
import { SessionList } from './list.tsx';
import { SessionPage } from './session.tsx';

export function SessionsPage() {
  const [, route] = useRoute('/sessions/:id/:tab?');
  if (route?.id === 'call') return <CallPage />;
  return route ? <SessionPage key={route.id} id={route.id} tab={route.tab} /> : <SessionList />;
}
