import type { Finding } from './finding.ts';
import { findMatches } from './matches.ts';

const PATTERNS = {
  EMAIL: /(?<![\w.+-])[\w.+-]{1,64}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,24}/gi,
  PHONE: /(?<![\w+])\+\d(?:[ ().-]{0,2}\d){7,14}\b|(?:\(\d{3}\) ?|\b\d{3}[ .-])\d{3}[ .-]\d{4}\b/g,
  IBAN: /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?\b/g,
  IDNUMBER: /\b\d{3}-\d\d-\d{4}\b/g,
  IP: /\b(?:\d{1,3}\.){3}\d{1,3}\b/g,
};

export function findCards(text: string): Finding[] {
  return findMatches(text, /\b[3-6]\d{3}(?:[ -]?\d){11,12}\b/g, 'CARD', (value) => {
    const digits = [...value.replace(/\D/g, '')].reverse().map((digit, place) => Number(digit) * (1 + (place % 2)));
    return digits.reduce((sum, digit) => sum + (digit > 9 ? digit - 9 : digit), 0) % 10 === 0;
  });
}

export function findSecrets(text: string): Finding[] {
  return findMatches(text, /\b(?:sk-|sk_live_|ghp_|xox[bp]-)[\w-]{20,200}|\bAKIA[A-Z\d]{16}\b/g, 'SECRET', () => true);
}

/** Values that are known by their form: EMAIL, PHONE, CARD, IBAN, IDNUMBER, IP and SECRET. */
export function findPatterns(text: string): Finding[] {
  return Object.entries(PATTERNS)
    .flatMap(([kind, pattern]) => findMatches(text, pattern, kind, () => true))
    .concat(findCards(text), findSecrets(text));
}
