// Puts what lies on top of a page into its text, so that a value follows its label.

export interface Mark {
  /** Empty for a field that is not filled in. */
  text: string;
  rect: number[];
  /** Of a form field. It is said where no printed label is beside the field. */
  name?: string;
  /** As a box to tick does. */
  precedesLabel?: boolean;
}

/** A run of the page's own text. */
interface Printed {
  str: string;
  hasEOL: boolean;
  transform: number[];
  width: number;
  height: number;
}

interface Viewport {
  convertToViewportRectangle(rect: number[]): number[];
}

/** As the page is seen, whichever way it is stored. */
function boxOf(rect: number[], viewport: Viewport) {
  const [x1 = 0, y1 = 0, x2 = 0, y2 = 0] = viewport.convertToViewportRectangle(rect);
  return { left: Math.min(x1, x2), right: Math.max(x1, x2), top: Math.min(y1, y2), bottom: Math.max(y1, y2) };
}

function rectOf({ transform: [a = 1, b = 0, , , x = 0, y = 0], width, height }: Printed): number[] {
  const angle = Math.atan2(b, a);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x, y, x + width * cos - height * sin, y + width * sin + height * cos];
}

function nearest<Item>(items: Item[], distanceOf: (item: Item) => number): Item | undefined {
  return items.reduce<Item | undefined>(
    (best, item) => (best && distanceOf(best) <= distanceOf(item) ? best : item),
    undefined,
  );
}

export function layOut(printed: Printed[], marks: Mark[], viewport: Viewport): string {
  const runs = printed.map((run) => ({ ...run, ...boxOf(rectOf(run), viewport), before: '', after: '', below: '' }));
  const labels = runs.filter(({ str }) => str.trim());
  const placed = marks.map((mark) => ({ ...mark, ...boxOf(mark.rect, viewport) }));
  // From the top, and along each row.
  placed.sort((one, other) =>
    one.bottom - other.top > 4 && other.bottom - one.top > 4 ? one.left - other.left : one.top - other.top,
  );
  let head = '';
  /** Said only before a later value of the same label, which would otherwise pass for an earlier column's. */
  const blanks = new Map<Printed, string>();
  for (const { text, name, precedesLabel, left, right, top, bottom } of placed) {
    const named = name ? `${name}: ${text}` : text;
    const gapTo = (run: (typeof runs)[number]) => Math.max(0, run.left - right, left - run.right);
    const inRow = labels.filter((run) => (run.top + run.bottom) / 2 > top && (run.top + run.bottom) / 2 < bottom);
    const leading = inRow.filter((run) => run.left < left);
    const beside = nearest(precedesLabel || leading.length === 0 ? inRow : leading, gapTo);
    if (!text) {
      if (beside) blanks.set(beside, `${blanks.get(beside) ?? ''} [empty]`);
    } else if (!beside) {
      const above = nearest(
        labels.filter((run) => run.top < top),
        (run) => Math.abs(top - run.bottom) + gapTo(run),
      );
      // The line that it is under goes on to its end first.
      const end = above && (runs.slice(runs.indexOf(above)).find((run) => run.hasEOL) ?? runs.at(-1));
      // Of a row of captions, each is that of the field under it, whose own name may be only "Text1".
      const isCaption =
        above &&
        name &&
        gapTo(above) === 0 &&
        top - above.bottom < above.height &&
        labels.some((run) => run !== above && run.top === above.top);
      if (end) end.below += `\n${isCaption ? `${above.str.trim().replace(/:$/, '')} (${name}): ${text}` : named}`;
      else head += `${named}\n`;
    } else if (beside.left >= left) beside.before += `${precedesLabel ? text : named} `;
    // A run that goes on past the field, as in "Name: ____ Date: ____", is the label of several.
    else if (name && beside.right > right) beside.after += ` (${named})`;
    else {
      beside.after += `${blanks.get(beside) ?? ''} ${text}`;
      blanks.delete(beside);
    }
  }
  return (
    head +
    runs.map(({ before, str, after, below, hasEOL }) => before + str + after + below + (hasEOL ? '\n' : '')).join('')
  );
}
