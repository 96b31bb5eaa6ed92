import type { Finding } from '../../privacy/finding.ts';
import type { Row } from '../report.ts';
import type { Label, Sentence } from './data.ts';

/** Bridle's kinds, and the names that the data and Presidio have for them. */
const TYPES: Record<string, string[]> = {
  PERSON: ['PERSON'],
  EMAIL: ['EMAIL_ADDRESS'],
  PHONE: ['PHONE_NUMBER'],
  CARD: ['CREDIT_CARD'],
  IBAN: ['IBAN_CODE'],
  IDNUMBER: ['US_SSN', 'US_DRIVER_LICENSE', 'US_PASSPORT', 'US_ITIN', 'UK_NHS'],
  IP: ['IP_ADDRESS'],
};
const KINDS = Object.keys(TYPES);
const PATTERN_KINDS = KINDS.filter((kind) => kind !== 'PERSON');

const kindOf = (type: string) => KINDS.find((kind) => kind === type || TYPES[kind]?.includes(type));

export interface Result extends Sentence {
  hidden: Finding[];
}

/** Every letter and digit of it must be hidden, as whatever kind. */
export function isHidden({ places }: Pick<Label, 'places'>, text: string, masks: Finding[]): boolean {
  return places.every(({ start, end }) =>
    [...text.slice(start, end).matchAll(/[\p{L}\p{N}]/gu)].every(({ index }) =>
      masks.some((mask) => mask.start <= start + index && start + index < mask.end),
    ),
  );
}

const touches = ({ places }: Label, { start, end }: Finding) => places.some((at) => at.start < end && start < at.end);

export function shareRow(name: string, outcomes: boolean[], target?: number): Row {
  const passed = outcomes.filter(Boolean).length;
  const value = outcomes.length === 0 ? 0 : (100 * passed) / outcomes.length;
  return {
    name,
    value,
    unit: '%',
    note: `${passed} of ${outcomes.length}`,
    ...(target && { target, ok: value >= target }),
  };
}

function recallOf(results: Result[], kinds: string[]): boolean[] {
  return results.flatMap((result) =>
    result.labels
      .filter(({ type }) => kinds.includes(kindOf(type) ?? ''))
      .map((label) => isHidden(label, result.text, result.hidden)),
  );
}

function precisionOf(
  results: Result[],
  kinds: string[],
  isRight: (label: Label, found: Finding) => boolean,
): boolean[] {
  return results.flatMap(({ hidden, labels }) =>
    hidden
      .filter(({ kind }) => kinds.includes(kindOf(kind) ?? ''))
      .map((found) => labels.some((label) => touches(label, found) && isRight(label, found))),
  );
}

export function scoreRows(system: string, results: Result[], targets: { names?: number; patterns?: number }): Row[] {
  const sameKind = (label: Label, found: Finding) => kindOf(label.type) === kindOf(found.kind);
  const rowsOf = (name: string, part: Result[], kinds: string[], target?: number) => [
    shareRow(`${system}: ${name} recall`, recallOf(part, kinds), target),
    shareRow(`${system}: ${name} precision`, precisionOf(part, kinds, sameKind)),
  ];
  const heldOut = results.filter(({ isHeldOut }) => isHeldOut);
  const isMixed = heldOut.length > 0 && heldOut.length < results.length;
  return [
    ...rowsOf('PERSON', results, ['PERSON'], targets.names),
    shareRow(
      `${system}: PERSON findings on any labelled value`,
      precisionOf(results, ['PERSON'], () => true),
    ),
    ...PATTERN_KINDS.flatMap((kind) => rowsOf(kind, results, [kind])),
    ...rowsOf('all patterns', results, PATTERN_KINDS, targets.patterns),
    ...(isMixed ? rowsOf('held-out PERSON', heldOut, ['PERSON'], targets.names) : []),
    ...(isMixed ? rowsOf('held-out patterns', heldOut, PATTERN_KINDS, targets.patterns) : []),
  ];
}
