import { describeWait, type Wait } from '../../core/types/waits.ts';
import { moment, visible } from '../ui/format.ts';
import { Notice } from '../ui/states.tsx';

/** A snapshot that release 0.1.0 kept has no list. */
export function Waits({ of = [] }: { of: Wait[] }) {
  if (of.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section className="banner stack" aria-label="Waits" tabIndex={0}>
      {of.map((wait) => (
        <Notice key={wait.callId}>
          <strong>The agent {visible(describeWait(wait, moment))}.</strong> A message wakes it.
        </Notice>
      ))}
    </section>
  );
}
