import type { PendingInput } from '../../core/types/resources.ts';
import { gist, moment } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';

/** The user's app answers a paused call, so staff are only told of it. A snapshot that release 0.1.0 kept has no list. */
export function PausedCalls({ of = [] }: { of: PendingInput[] }) {
  if (of.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section className="banner stack" aria-label="Paused calls" tabIndex={0}>
      {of.map(({ callId, tool, awaits, names = [], args, until }) => (
        <Notice key={callId} tone="warn">
          <strong>
            {tool} waits for{' '}
            {awaits === 'result' ? "its result from the user's client" : `the user's credentials: ${names.join(', ')}`}.
          </strong>{' '}
          It fails if the app has not answered by {moment(until)}.
          {args && <span className="ellipsis soft">{gist(JSON.stringify(args))}</span>}
        </Notice>
      ))}
    </section>
  );
}
