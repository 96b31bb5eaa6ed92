// The readers that take seconds or much memory: real OCR, and a real bomb.

import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createDeflate } from 'node:zlib';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { inspectFile } from '../../features/inputs/readers/inspect.ts';
import { runJob } from '../../features/inputs/readers/jobs.ts';
import { scriptedModel } from '../../testing/index.ts';
import { file, pdf } from '../inputs/files.ts';
import { ownHarness } from '../support/harness.ts';
import { canRun } from './programs.ts';

const LINES = ['Wrenfield Farms, delivery note 20418', 'Lot L-204: 36 crates of pears', 'Total due 412.50 EUR'];

/** Askew, blurred and grainy, as a scanner leaves it. */
async function scanOf(lines: string[]) {
  const texts = lines.map((line, index) => `<text x="90" y="${140 + index * 80}" font-size="44">${line}</text>`);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="1240" height="480" font-family="sans-serif">${texts.join('')}</svg>`;
  const noise = { type: 'gaussian', mean: 235, sigma: 12 } as const;
  const grain = sharp({ create: { width: 1240, height: 480, channels: 3, background: 'white', noise } });
  const page = await grain
    .composite([{ input: Buffer.from(svg) }])
    .png()
    .toBuffer();
  const { data: jpeg, info } = await sharp(page)
    .rotate(1.5, { background: 'white' })
    .blur(0.8)
    .jpeg({ quality: 60 })
    .toBuffer({ resolveWithObject: true });
  return { jpeg, width: info.width, height: info.height };
}

describe.skipIf(!canRun('Tesseract', 'node_modules/tesseract.js', 'npm ci'))('files', () => {
  test('OCR reads a scan, as an image and as a page of a PDF, and the reply cites it', async () => {
    const bridle = await ownHarness({
      models: { fetch: scriptedModel(['412.50 EUR is due [e2] for lot L-204 [e4].']) },
    });
    const scan = await scanOf(LINES);
    const files = [file('scan.jpg', scan.jpeg), file('scan.pdf', pdf('A cover page', scan))];
    const uploads = await Promise.all(files.map((each) => bridle.operator.artifacts.upload(each)));
    const { reply } = await bridle.run('What is due?', {
      attachments: uploads.map((each) => ({ ...each, modality: 'document' })),
    });

    expect(reply.verified).toBe(true);
    expect(reply.evidence.map(({ excerpt }) => excerpt.split(/\n+/))).toEqual([LINES, LINES]);
    const read = { model: 'tesseract.js/eng', confidence: expect.toSatisfy((share) => share > 0.8 && share < 1) };
    expect(reply.evidence.map(({ source }) => source)).toMatchObject([
      { ...read, page: 1 },
      { ...read, page: 2 },
    ]);
  }, 120_000);

  const readPdf = (page) =>
    runJob('text', { content: pdf(page), mediaType: 'application/pdf', ocr: { languages: ['eng'] } });

  test("a scan is read though the scanner's stamp is text", async () => {
    const { pieces } = await readPdf({ ...(await scanOf(LINES)), stamp: 'Scanned on 4 March' });
    expect(pieces[0].text).toContain(LINES[2]);
    expect(pieces[0].text.match(/Scanned on 4 March/g)).toHaveLength(1);
  }, 120_000);

  test('a scan that cannot be decoded does not pass for a blank page', async () => {
    await expect(readPdf({ ...(await scanOf(LINES)), filter: 'JPXDecode' })).rejects.toThrow(/page 1.*JPEG 2000/);
  }, 120_000);

  test('a language that is not installed is named, and not fetched', async () => {
    const job = { content: (await scanOf(LINES)).jpeg, mediaType: 'image/jpeg', ocr: { languages: ['fao'] } };
    await expect(runJob('text', job)).rejects.toThrow('OCR needs `npm install @tesseract.js-data/fao`');
  });

  test('a PDF that unpacks to a gigabyte is refused', async () => {
    const spaces = Readable.from(Array(1024).fill(Buffer.alloc(2 ** 20, ' ')));
    const bomb = pdf({ deflated: await buffer(spaces.pipe(createDeflate({ level: 1 }))) });
    await expect(inspectFile(bomb)).rejects.toMatchObject({
      code: 'too_large',
      message: expect.stringMatching(/to read$/),
    });
  }, 120_000);
});
