// Places steps on a time axis. Each turn has its own, so that a long session stays legible.
import type { Mark } from '../../client/index.ts';
import type { Step } from './rows.ts';

/** A collapsed wait takes at most this share of the time that its turn spent working. */
const WAIT_SHARE = 0.15;
/** A step stands out if it is this many times the median of its phase, and long enough to matter. */
const OUTLIER = { factor: 3, minMs: 250 };

export interface Placed extends Step {
  durationMs: number;
  /** Both from 0 to 1. */
  from: number;
  to: number;
  slow: boolean;
}

const endsWait = ({ source, type }: Mark) =>
  source === 'api' || type === 'openclaw.action_expired' || /^(idle|lapse)/.test(source);
const startsTurn = ({ type }: Mark) => type === 'agent.turn.started';

/** For each event, by `seq`: which turn it is in, and how far along that turn's axis, on which `msWide` is 1 ms. */
function positions(marks: Mark[], collapseWaits: boolean) {
  const placed: { turn: number; at: number; msWide: number }[] = [];
  for (let start = 0, end = 1; start < marks.length; start = end++) {
    while (end < marks.length && !startsTurn(marks[end] as Mark)) end += 1;
    const turn = marks.slice(start, end);
    const over = turn.findIndex(({ type }) => type === 'agent.turn.completed');
    const gaps = turn.map((mark, index) => ({
      ms:
        index === 0 || (over >= 0 && index > over)
          ? 0
          : Math.max(0, Date.parse(mark.at) - Date.parse(turn[index - 1]?.at ?? '')),
      waits: collapseWaits && endsWait(mark),
    }));
    const longestWait = WAIT_SHARE * gaps.reduce((sum, { ms, waits }) => sum + (waits ? 0 : ms), 0);
    const lengths = gaps.map(({ ms, waits }) => (waits ? Math.min(ms, longestWait) : ms));
    const msWide = 1 / (lengths.reduce((sum, ms) => sum + ms, 0) || 1);
    let elapsed = 0;
    for (const [index, { seq }] of turn.entries()) {
      elapsed += lengths[index] ?? 0;
      placed[seq] = { turn: start, at: elapsed * msWide, msWide };
    }
  }
  return placed;
}

export function placeSteps(steps: Step[], marks: Mark[], collapseWaits: boolean): Placed[] {
  const at = positions(marks, collapseWaits);
  const placed = steps.map((step): Placed => {
    const [first, last] = [step.marks[0], step.marks.at(-1)] as [Mark, Mark];
    const { turn, at: begins = 0, msWide = 0 } = at[first.seq] ?? {};
    const to = at[last.seq]?.turn === turn ? (at[last.seq]?.at ?? 0) : 1;
    const spanMs = Date.parse(last.at) - Date.parse(first.at);
    // A call's first event can be the one that records its end.
    const from = Math.max(0, Math.min(begins, to - (step.durationMs ?? 0) * msWide));
    const durationMs = step.retries > 0 ? Math.max(spanMs, step.durationMs ?? 0) : (step.durationMs ?? spanMs);
    return { ...step, durationMs, from, to, slow: false };
  });
  for (const phase of ['model', 'tool']) {
    const alike = placed.filter(
      (step, at) => step.phase === phase && !step.open && steps[at]?.durationMs !== undefined,
    );
    // Of two in the middle it takes the lower, or the slower of two calls would be compared with itself.
    const median = alike.map(({ durationMs }) => durationMs).sort((a, b) => a - b)[(alike.length - 1) >> 1] ?? 0;
    for (const step of alike) step.slow = step.durationMs > Math.max(OUTLIER.factor * median, OUTLIER.minMs);
  }
  return placed;
}
