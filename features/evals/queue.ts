// Which production turns wait for a grade.

import type { Projector } from '../../store/projections.ts';
import { digestOf } from '../../values/digest.ts';
import type { Grading } from './schema/hooks.ts';

/** By the session, so that the hooks see all of one or none of it. */
export function isSampled({ hooks, sample }: Grading, sessionId: string): boolean {
  return Object.keys(hooks).length > 0 && Number.parseInt(digestOf(sessionId).slice(0, 8), 16) / 2 ** 32 < sample;
}

export function projectGrading(grading: Grading): Projector {
  return ({ ref, identity }, { type, seq }) => {
    if (type !== 'agent.turn.completed' && type !== 'agent.session.closed') return [];
    // What an MCP client's model says never reaches the harness.
    if (identity.drivenBy) return [];
    const isWanted = identity.audience === 'federal' || isSampled(grading, ref.id);
    return isWanted ? [{ table: 'grade_queue', row: { session_id: ref.id, seq } }] : [];
  };
}
