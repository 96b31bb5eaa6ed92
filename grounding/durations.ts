import { inBaseUnit, measureForm, readingsOf } from './amount-forms.ts';
import { measuresOf } from './measures.ts';
import type { NormalForm } from './mention.ts';
import { add, isLess, type Rational, rational } from './rational.ts';
import type { Mention } from './scan.ts';

/** At most one short word, such as "and", stands between the parts. */
const JOINT = /^\.?,?\s?(?:\p{L}{1,3}\s)?$/u;
const ISO_DURATION = /^P(?:(\d{1,6})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,6})M)?(?:(\d{1,9})S)?)?$/;

export const secondsForm = (seconds: number): NormalForm => measureForm('time', rational(BigInt(seconds)));

function spanOf(mention: Mention) {
  if (mention.kind !== 'amount' || !/^\d{1,6}$/.test(mention.numeral)) return undefined;
  const [measure] = measuresOf(mention.unit).filter(({ dimension }) => dimension === 'time');
  const [reading] = measure ? readingsOf(mention) : [];
  return (
    measure &&
    reading && { size: measure.size, seconds: inBaseUnit(reading.value, measure), end: mention.unitEnd ?? mention.end }
  );
}

/** For each part of a span such as "1 Stunde 30 Minuten", what the parts come to together. */
export function compoundDurations(mentions: Mention[], text: string): Map<Mention, NormalForm> {
  const runs: { parts: Mention[]; seconds: Rational }[] = [];
  let previous: ReturnType<typeof spanOf>;
  for (const mention of mentions) {
    const span = spanOf(mention);
    const run = runs.at(-1);
    if (
      span &&
      previous &&
      run &&
      isLess(span.size, previous.size) &&
      JOINT.test(text.slice(previous.end, mention.start))
    ) {
      run.parts.push(mention);
      run.seconds = add(run.seconds, span.seconds);
    } else if (span) runs.push({ parts: [mention], seconds: span.seconds });
    previous = span;
  }
  return new Map(
    runs.flatMap(({ parts, seconds }) =>
      (parts.length > 1 ? parts : []).map((part) => [part, measureForm('time', seconds)]),
    ),
  );
}

/** `PT1H30M`. */
export function isoDurationForms(text: string): NormalForm[] {
  const parts = text.length > 2 ? ISO_DURATION.exec(text)?.slice(1) : undefined;
  return parts
    ? [secondsForm([86_400, 3600, 60, 1].reduce((sum, size, n) => sum + size * Number(parts[n] ?? 0), 0))]
    : [];
}
