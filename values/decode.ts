import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/**
 * What no Western text has, and the text of another code page does when it is read as Windows-1252: an unassigned
 * byte, five different signs in a row from beyond ASCII, or a letter or a quotation mark of UTF-8.
 */
const GARBLED = /[\x80-\x9f\ufffd]|(?:([^\0-\xa0])(?!\1)){5}|Ã[\xa1-\xbf]|â€/;

/**
 * A file's text. It is UTF-8, or as Windows saves text: UTF-16 with a byte-order mark, or Windows-1252. Node.js's own
 * decoder reads the last as Latin-1, which has no € or curly quotes.
 */
export function decode(bytes: Uint8Array): string {
  const isPlain = isUtf8(bytes);
  const text = legacyHookDecode(bytes, isPlain ? 'utf-8' : 'windows-1252');
  const isUtf16 = bytes[0] !== undefined && bytes[0] + (bytes[1] ?? 0) === 0xff + 0xfe;
  if (!text.includes('\0') && (isPlain || isUtf16 || !GARBLED.test(text))) return text;
  throw new Error('it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8');
}
