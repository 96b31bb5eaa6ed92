import type { SessionView } from '../../client/index.ts';
import { Scroller } from '../ui/layout.tsx';
import { Bundle } from './bundle.tsx';
import { SessionDocument } from './document.tsx';
import { Replays } from './replays.tsx';

export function AuditTab({ session }: { session: SessionView }) {
  return (
    <Scroller label="Audit" wide>
      <Replays sessionId={session.id} />
      <Bundle sessionId={session.id} />
      <SessionDocument session={session} />
    </Scroller>
  );
}
