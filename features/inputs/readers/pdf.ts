import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { FILE_LIMITS, refuseLongText } from '../../../core/types/file-limits.ts';
import { BridleError } from '../../../values/errors.ts';
import { SCAN_PIXELS } from './image.ts';
import { drawingOf, type PdfPage } from './pdf-drawing.ts';
import { marksOf, textOfXfa, unreadFile, type XfaNode } from './pdf-forms.ts';
import { layOut } from './pdf-layout.ts';
import { peers } from './peers.ts';

/** Scanners stamp a page with a line of text: a date, a page number or their own name. */
const STAMP_CHARS = 200;
const SHOWN_PIXELS = 1800;
const NO_CHARACTER = /(?![\t\n])[\p{Cc}\p{Co}\ufffd]/gu;
/** More than a page's bullets and mathematical signs come to. */
const GARBLED_SHARE = 0.1;
const ILLEGIBLE = '[text in a font that names no characters]';

// Node 20 lacks this, and without it pdf.js drops all of a page from its first font on.
(ArrayBuffer.prototype as { transferToFixedLength?: unknown }).transferToFixedLength ??= function (
  this: ArrayBuffer,
  length: number,
) {
  return this.slice(0, length);
};

async function load(content: Uint8Array) {
  const { getDocumentProxy } = await peers.pdf();
  const pdf = await getDocumentProxy(Uint8Array.from(content), {
    maxImageSize: FILE_LIMITS.pixels,
    cMapUrl: `${dirname(createRequire(import.meta.url).resolve('#cmaps-licence'))}/`,
    fontExtraProperties: true,
    enableXfa: true,
  }).catch((error) => {
    throw error.name === 'PasswordException' ? new BridleError('unreadable_file', 'The PDF needs a password') : error;
  });
  if (pdf.numPages > FILE_LIMITS.pages) {
    throw new BridleError('too_large', `The PDF has ${pdf.numPages} pages, and may have at most ${FILE_LIMITS.pages}`);
  }
  return pdf;
}

/** The number of its pages. Their pictures are not decoded, which takes too long for an upload. */
export async function inspectPdf(content: Uint8Array): Promise<number> {
  const { text, totalPages } = await (await peers.pdf()).extractText(await load(content), { mergePages: false });
  refuseLongText(text.join('').length);
  return totalPages;
}

/** What a reader shows on the page, and whether that is more than its text has. */
async function readPage(page: PdfPage): Promise<{ text: string; needsOcr: boolean }> {
  if (page.isPureXfa) return { text: textOfXfa((await page.getXfa()) as XfaNode), needsOcr: false };
  const drawing = await drawingOf(page);
  const { items } = await page.getTextContent();
  const runs = items.filter((item) => 'str' in item);
  const unmapped = runs.filter(({ fontName, str }) => drawing.unmappedFonts.has(fontName) && str.trim());
  // Some programs number their glyphs as Unicode does, and then the text is right all the same.
  const garbled = new Set(unmapped.filter(({ str }) => str.match(NO_CHARACTER)).map(({ fontName }) => fontName));
  const printed = runs.map((run) => (garbled.has(run.fontName) && run.str.trim() ? { ...run, str: ILLEGIBLE } : run));
  const marks = marksOf(await page.getAnnotations(), drawing.annotationTexts);
  const text = layOut(printed, marks, page.getViewport({ scale: 1 }));
  page.cleanup();

  const { isBlank, hasBrokenFont, hasTextLayer, hasPicture, scans } = drawing;
  const isGarbled = (text.match(NO_CHARACTER)?.length ?? 0) > text.length * GARBLED_SHARE;
  if (hasBrokenFont || unmapped.length > 0 || isGarbled) return { text, needsOcr: true };
  // A note on a scan does not stand for the scan's own text.
  const { length } = printed
    .map(({ str }) => str)
    .join('')
    .trim();
  if (length === 0 && scans.includes('undecodable') && !text) {
    const problem = `The scan on page ${page.pageNumber} is damaged, or JPEG 2000, which is not read`;
    throw new BridleError('unreadable_file', problem);
  }
  if (length <= STAMP_CHARS && scans.includes('decoded')) return { text, needsOcr: true };
  const leavesPicture = scans.length > 0 || (hasPicture && length > 0);
  if (leavesPicture && !hasTextLayer) return { text: `${text}\n[A picture is not read]`, needsOcr: false };
  return { text, needsOcr: length === 0 && !isBlank };
}

/** The text of each page, and the means to draw one. */
export async function openPdf(content: Uint8Array) {
  const pdf = await load(content);
  const pages = [];
  for (let number = 1; number <= pdf.numPages; number++) pages.push(await readPage(await pdf.getPage(number)));
  const attached: Record<string, { filename: string }> = (await pdf.getAttachments()) ?? {};
  const last = pages.at(-1);
  if (last) for (const { filename } of Object.values(attached)) last.text += `\n${unreadFile(filename)}`;
  return {
    pages,
    picture: (page: number) => draw(pdf, page, SCAN_PIXELS),
  };
}

/** As a PNG whose longer side has at most this many pixels. */
async function draw(pdf: Awaited<ReturnType<typeof load>>, page: number, pixels: number): Promise<Uint8Array> {
  const [{ renderPageAsImage }, canvas] = await Promise.all([peers.pdf(), peers.canvas()]);
  const { width, height } = (await pdf.getPage(page)).getViewport({ scale: 1 });
  // A PDF has 72 points to the inch.
  const scale = Math.min(300 / 72, pixels / Math.max(width, height));
  return new Uint8Array(await renderPageAsImage(pdf, page, { scale, canvasImport: async () => canvas }));
}

/** A page as a person would read it. */
export async function showPdfPage(content: Uint8Array, page: number): Promise<Uint8Array> {
  const pdf = await load(content);
  if (page > pdf.numPages) throw new BridleError('not_found', `The PDF ends at page ${pdf.numPages}`);
  return draw(pdf, page, SHOWN_PIXELS);
}
