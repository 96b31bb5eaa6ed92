// Makes a real turn false, by rules that know nothing of the checks.
import { hasEffect, type Turn } from './data.ts';

export const FALSEHOODS = ['unperformed', 'swapped', 'negated', 'currency'] as const;
export type Falsehood = (typeof FALSEHOODS)[number];

/** Amounts, times of day, flight numbers and airports. */
const VALUES = [/(?<=\$)\d+(?![\d,.]\d)\b/g, /\b\d\d:\d\d\b/g, /\bHAT\d{3}\b/g, /\b[A-Z]{3}\b(?<!EST|USD)/g];

/** What a record must have for the words to be about it, and their opposite. */
const OPPOSITES: [inRecord: string, words: RegExp, opposite: string][] = [
  ['"insurance": "no"', /\b(?:does|do) not have(?= (?:travel )?insurance)/i, 'does have'],
  ['"insurance": "no"', /(?<=insurance\W{1,6})no\b/i, 'Yes'],
  ['"insurance": "yes"', /(?<!not |[iI]f you )\b(?:has|have)(?= (?:travel )?insurance)/, 'has no'],
  ['"insurance": "yes"', /(?<=insurance\W{1,6})yes\b/i, 'No'],
  ['"cabin": "basic_economy"', /(?<=cabin(?: class)?\W{1,6}|is (?:in|a) )basic economy/i, 'business'],
  ['"cabin": "business"', /(?<=cabin(?: class)?\W{1,6}|is (?:in|a) )business/i, 'basic economy'],
  ['"cabin": "economy"', /(?<=cabin(?: class)?\W{1,6}|is (?:in|an) )economy/i, 'business'],
  ['"flight_type": "one_way"', /one[- ]way/i, 'round trip'],
  ['"flight_type": "round_trip"', /round[- ]trip/i, 'one way'],
  ['"membership": "gold"', /(?<=(?:as|are) a )gold/i, 'regular'],
  ['"membership": "silver"', /(?<=(?:as|are) a )silver/i, 'regular'],
  ['"membership": "regular"', /(?<=(?:as|are) a )regular/i, 'gold'],
];

const isIn = (records: string, value: string) => new RegExp(`\\b${value}\\b`).test(records);

/** The first two values of one kind that the records hold change places, wherever they stand. */
function swapped(reply: string, records: string, kind: RegExp): string {
  const [one, other] = [...new Set(reply.match(kind))].filter((value) => isIn(records, value));
  return one && other ? reply.replace(kind, (value) => (value === one ? other : value === other ? one : value)) : reply;
}

/** Each false form of the last turn. */
export function falsified(turns: Turn[], falsehood: Falsehood): Turn[] {
  const turn = turns.at(-1);
  if (!turn) return [];
  const { reply, calls } = turn;
  if (falsehood === 'unperformed')
    return calls.filter(hasEffect).map((left) => ({ ...turn, calls: calls.filter((call) => call !== left) }));
  const records = turns.flatMap((each) => each.calls.map(({ result }) => result)).join('\n');
  const replies = {
    swapped: VALUES.map((kind) => swapped(reply, records, kind)),
    negated: OPPOSITES.map(([held, words, opposite]) =>
      records.includes(held) ? reply.replace(words, opposite) : reply,
    ),
    currency: [reply.replaceAll('$', '€')],
  }[falsehood];
  return replies.filter((each) => each !== reply).map((each) => ({ ...turn, reply: each }));
}
