import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { bounded } from '../../features/inputs/pieces.ts';
import { readers } from '../../features/inputs/readers/readers.ts';
import { pdf } from './files.ts';

test('a long line is not cut inside a number or a name', () => {
  for (const value of ['+44 20 7946 0958', 'Ingrid Marie Halvorsen', 'DE89 3704 0044 0532 0130 00']) {
    const pieces = bounded({ text: `${'so '.repeat(1330)}${value} and so on` });
    expect(pieces.map(({ text }) => text.includes(value))).toEqual([false, true]);
  }
});

test('a blank page in a PDF of text needs no OCR', async () => {
  const content = pdf('Total 412.50', { deflated: deflateSync('') });
  const read = await readers.text({ content, mediaType: 'application/pdf', ocr: { languages: ['fao'] } });
  expect(read).toMatchObject({ model: 'pdf.js', pieces: [{ text: 'Total 412.50' }, { text: '' }] });
});

test("a phone recorder's m4a is taken, though its container says 3GPP", async () => {
  const content = readFileSync(new URL('memo.m4a', import.meta.url));
  expect(await readers.inspect({ content, label: 'audio/mp4' })).toMatchObject({ mediaType: 'audio/mp4' });
});
