// The calls that one call made stand under it, behind a row that opens and closes them.
import { tallied } from '../../values/text.ts';
import type { Placed } from './axis.ts';

export interface Fold {
  /** The `seq` of the step that made the calls. */
  of: number;
  calls: Placed[];
  isOpen: boolean;
}

export function nested(steps: Placed[], isOpen: (seq: number) => boolean): (Placed | Fold)[] {
  const folds = new Map<number, Fold>();
  for (const step of steps) {
    if (step.parent === undefined) continue;
    const fold = folds.get(step.parent) ?? { of: step.parent, calls: [], isOpen: isOpen(step.parent) };
    fold.calls.push(step);
    folds.set(step.parent, fold);
  }
  return steps.flatMap((step) => {
    const fold = folds.get(step.seq);
    if (!fold) return step.parent === undefined ? step : [];
    return [step, fold, ...(fold.isOpen ? fold.calls : [])];
  });
}

export const foldText = ({ calls }: Fold): string =>
  tallied(calls.map(({ phase, title }) => (phase === 'review' ? `${title} proposed` : title))).join(', ');
