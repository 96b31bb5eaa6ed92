import { expect, test } from 'vitest';
import { decode } from '../../values/decode.ts';

const TEXT = '“Größe” – 5 € ………………';
const utf16 = () => Buffer.from(`\ufeff${TEXT}`, 'utf16le');

test.each([
  ['UTF-8', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16LE', utf16()],
  ['UTF-16BE', utf16().swap16()],
  ['Windows-1252', Buffer.from(`\x93Größe\x94 \x96 5 \x80 ${'\x85'.repeat(6)}`, 'latin1')],
])('%s is read', (_, bytes) => {
  expect(decode(bytes)).toBe(TEXT);
});

test.each([
  ['Windows-1251', Buffer.from('cff0e8e2e5f2', 'hex')],
  ['Shift JIS', Buffer.from('82b182f182c982bf82cd', 'hex')],
  ['UTF-8 joined to Windows-1252', Buffer.concat([Buffer.from('café\n'), Buffer.from('café', 'latin1')])],
  ['UTF-16 with no mark', Buffer.from('text', 'utf16le')],
])('%s is refused, and not misread', (_, bytes) => {
  expect(() => decode(bytes)).toThrow('save it as UTF-8');
});
