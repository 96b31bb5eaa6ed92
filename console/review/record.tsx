// What reviewers have already done about an item, with their notes.
import type { DeadLetter } from '../../client/index.ts';
import { visible } from '../ui/format.ts';
import { Section } from '../ui/layout.tsx';
import { Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { parsed, Value } from '../ui/value.tsx';

export const noted = (reason: string | undefined) => (reason ? `: “${visible(reason)}”` : '.');

/** Where one approval is enough, the outcome already names it. */
export function Approvals({ of: { approvals = [], review } }: { of: Pick<DeadLetter, 'approvals' | 'review'> }) {
  if (approvals.length === 0 || !review || review.quorum === 1) return null;
  return (
    <Section title="Approvals">
      <ol className="walk">
        {approvals.map(({ actor, at, reason }) => (
          <li key={actor} className="prose">
            <strong>{actor}</strong> approved <Ago at={at} />
            {noted(reason)}
          </li>
        ))}
      </ol>
    </Section>
  );
}

const RESOLVED = {
  retry: 'Retried',
  skip: 'Skipped',
  supply: 'Given a result',
  late_outcome: 'The call returned after all',
};

export function Resolved({ as: { action, actor, at, reason, result } }: { as: NonNullable<DeadLetter['resolution']> }) {
  return (
    <div className="stack">
      <Notice>
        <strong>
          {RESOLVED[action]}
          {actor && ` by ${actor}`}
        </strong>{' '}
        <Ago at={at} />
        {noted(reason)}
      </Notice>
      {result !== undefined && (
        <Section title="Supplied result">
          <div className="card padded">
            <Value of={parsed(result)} />
          </div>
        </Section>
      )}
    </div>
  );
}
