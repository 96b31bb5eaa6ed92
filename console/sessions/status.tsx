import type { SessionSummary } from '../../core/types/resources.ts';
import { Status } from '../ui/badge.tsx';

/** Any other status says what a stop or a close is waiting for. */
export function SessionStatus({ of: { status, ending } }: { of: SessionSummary }) {
  return <Status of={(status === 'running' && ending) || status} />;
}
