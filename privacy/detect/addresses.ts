import type { Finding } from '../finding.ts';
import type { CueReader } from './cues.ts';
import { eachMatch, matchAt } from './matches.ts';

/** Scripts without spaces are left out, or an address would take in the sentence around it. */
const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{M}`;
const AT = /@|%40/g;
const MAILBOX = new RegExp(String.raw`(?<=([${LETTER}\d_](?:[${LETTER}\w.+-]|%2B|(?<=\w)['’]){0,63}))`, 'uy');
const DOMAIN = new RegExp(String.raw`(?:[${LETTER}\d-]{1,63}\.){1,8}(?:xn--[a-z\d]{2,20}|[${LETTER}]{2,24})`, 'uy');
const SCALED_IMAGE = /^\dx\.(?:png|jpe?g|gif|webp|svg)$/;

export function findEmails(text: string): Finding[] {
  const emails: Finding[] = [];
  eachMatch(text, AT, ({ index }, end) => {
    const domain = matchAt(text, end, DOMAIN)?.[0];
    const mailbox = domain && !SCALED_IMAGE.test(domain) && matchAt(text, index, MAILBOX)?.[1];
    if (mailbox) emails.push({ start: index - mailbox.length, end: end + domain.length, kind: 'EMAIL' });
  });
  return emails;
}

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|[01]?\d?\d)`;
const IPV4 = new RegExp(String.raw`\b(?<!\d\.)${OCTET}(?:\.${OCTET}){3}\b(?!\.\d)`, 'g');
const AFTER_A_PRODUCT = /(?<=[A-Za-z]\/|==)/y;
const COLONS = /:(?::|[\da-f]{1,4}:[\da-f]{1,4}:[\da-f]{1,4}:)/gi;
const IPV6_START = /(?<=(?<!\w|\b[\da-f]{1,4}:)((?:[\da-f]{1,4}:){0,6}[\da-f]{1,4}|))/iy;
const IPV6 = /(?:[\da-f]{0,4}:){2,7}(?:(?:\d{1,3}\.){3}\d{1,3}|[\da-f]{1,4})?(?!:?\w)/iy;
/** Sets an address apart from a cast or a slice, such as `1::dec` or `[1::2]`. */
const LONG_ENOUGH = /^(?=.*\d)(?:[\da-f]{4}:|.*\w:+\w+:+\w)/i;

/** Whether an IPv6 address has eight groups, counting `::`. A library's check throws, which is slow on bad input. */
function hasEightGroups(address: string): boolean {
  const halves = address.replace(/\..*/, ':0').split('::');
  const groups = halves.flatMap((half) => (half === '' ? [] : half.split(':')));
  return !groups.includes('') && (halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8);
}

export function findIpAddresses(text: string, cueAt: CueReader): Finding[] {
  const addresses: Finding[] = [];
  eachMatch(text, IPV4, ({ 0: address, index: start }, end) => {
    const cue = cueAt(start, end);
    const isVersion =
      (cue?.kind === 'version' && (cue.direct || /^\d\./.test(address))) ||
      (/^\d\.|\.0\.0$/.test(address) && matchAt(text, start, AFTER_A_PRODUCT));
    if (!isVersion) addresses.push({ start, end, kind: 'IP' });
  });
  eachMatch(text, COLONS, ({ index }) => {
    const head = matchAt(text, index, IPV6_START)?.[1];
    if (head === undefined) return;
    const start = index - head.length;
    const address = matchAt(text, start, IPV6)?.[0].replace(/(?<!:):$/, '');
    if (!address || !LONG_ENOUGH.test(address) || !hasEightGroups(address)) return;
    addresses.push({ start, end: start + address.length, kind: 'IP' });
    COLONS.lastIndex = Math.max(COLONS.lastIndex, start + address.length);
  });
  return addresses;
}
