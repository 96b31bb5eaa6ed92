import type { Interval } from '../../features/evals/schema/runs.ts';
import { percent } from '../ui/format.ts';

/** A score on a scale from 0 to 1, inside its 95% confidence interval. */
export function Score({ of: { value, low, high } }: { of: Interval }) {
  return (
    <span className="score" title={`95% confidence: ${percent(low)} to ${percent(high)}`}>
      <strong>{percent(value)}</strong>
      <span className="scale wide-only">
        <i style={{ left: `${low * 100}%`, right: `${(1 - high) * 100}%` }} />
        <b style={{ left: `${value * 100}%` }} />
      </span>
      <small className="wide-only">
        {Math.round(low * 100)}–{percent(high)}
      </small>
    </span>
  );
}
