import { findEmails, findIpAddresses } from './detect/addresses.ts';
import { findCards } from './detect/cards.ts';
import { cuesOf } from './detect/cues.ts';
import { findIbans } from './detect/ibans.ts';
import { findNationalIds } from './detect/national-ids.ts';
import { findPhones } from './detect/phones.ts';
import { findSecrets } from './detect/secrets.ts';
import type { Finding } from './finding.ts';
import { findInPlain } from './plain.ts';

/** The guesses that lie within none of the others: an id may look like a phone number, and a street like a person. */
export function apartFrom(others: Finding[], guesses: Finding[]): Finding[] {
  const byStart = (one: Finding, other: Finding) => one.start - other.start;
  const sorted = others.toSorted(byStart);
  let next = 0;
  let reach = 0;
  return guesses.sort(byStart).filter(({ start, end }) => {
    for (let other = sorted[next]; other && other.start <= start; other = sorted[++next]) {
      reach = Math.max(reach, other.end);
    }
    return end > reach;
  });
}

/** Values that are known by their form or their label: EMAIL, PHONE, CARD, IBAN, IDNUMBER, IP and SECRET. */
export const findPatterns = (text: string): Finding[] => findInPlain(text, findInPlainText);

function findInPlainText(text: string): Finding[] {
  const cueAt = cuesOf(text);
  const graded = findCards(text, cueAt).concat(findSecrets(text));
  const others = findEmails(text).concat(
    findIbans(text, cueAt),
    findNationalIds(text, cueAt),
    findIpAddresses(text, cueAt),
    graded.map(({ start, end, kind }) => ({ start, end, kind })),
  );
  return others.concat(apartFrom(others, findPhones(text, cueAt)));
}
