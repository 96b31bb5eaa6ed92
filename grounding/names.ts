// Tokens that look like ids, and name something that everybody knows.
import type { NormalForm } from './mention.ts';

/** Quarters, and what is numbered by a legislature or a standards body. They are written alike in every language. */
const SERIES = /^(?:([QH](?=[1-4]$)|FY(?=\d\d$|20\d\d$))\d+|(EU|UE|EC|EG|UK|ISO|IEC|RFC|DIN|COVID)-?\d{2,5})$/i;
/** Too short to be a record's id, and with too many letters for a seat or a gate: CO2, MP3, B2B, 2FA. */
const ACRONYM = /^(?:[A-Z]{2,3}\d|[A-Z]\d[A-Z]|\d[A-Z]{2})$/;

/** What an id has in common with the others of its series, if it could be a name. */
export function seriesOf(token: string): NormalForm | undefined {
  if (token.length > 11) return undefined;
  return SERIES.test(token) || ACRONYM.test(token) ? `series:${token.toLowerCase().replace(/-?\d+/g, '#')}` : undefined;
}
