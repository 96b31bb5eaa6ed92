import { groundedCalculation } from '../../grounding/index.ts';
import { manifestOf, type Session } from '../session/state.ts';
import { newestFirst, sourcesOf } from './claims.ts';

/** The answer of the `calculate` tool. */
export function answerCalculation(session: Session, expression: string): { ok: boolean; text: string } {
  const { evidence } = manifestOf(session).audience;
  const labels = newestFirst(session);
  const isSaid = (label: string) => {
    const item = session.evidence.get(label);
    return item?.kind === 'input' && (evidence === 'strict' || item.source === undefined);
  };
  const said = evidence === 'strict' ? [] : labels.filter(isSaid);
  return groundedCalculation(expression, {
    records: [
      ...sourcesOf(
        session,
        labels.filter((label) => !isSaid(label)),
      ),
    ],
    hearsay: said.flatMap((label) => [...(session.evidence.get(label)?.shown ?? [])]),
    trustsHearsay: evidence === 'session_context',
    now: session.turn?.moment,
  });
}
