import { BridleError } from '../../core/errors.ts';
import { FILE_LIMITS } from '../../core/inputs/limits.ts';
import { SCAN_PIXELS } from './image.ts';
import { peers } from './peers.ts';

/** Scanners stamp a page with a line of text: a date, a page number or their own name. */
const STAMP_CHARS = 200;
/** More than a logo, and less than a faxed page. */
const SCANNED_PIXELS = 500_000;

// Node 20 lacks this, and without it pdf.js drops all of a page from its first font on.
(ArrayBuffer.prototype as { transferToFixedLength?: unknown }).transferToFixedLength ??= function (
  this: ArrayBuffer,
  length: number,
) {
  return this.slice(0, length);
};

/** The text of each page, and the means to draw one. */
export async function openPdf(content: Uint8Array) {
  const { getDocumentProxy, extractText, getResolvedPDFJS, renderPageAsImage } = await peers.pdf();
  const pdf = await getDocumentProxy(Uint8Array.from(content), { maxImageSize: FILE_LIMITS.pixels }).catch((error) => {
    throw error.name === 'PasswordException' ? new BridleError('unreadable_file', 'The PDF needs a password') : error;
  });
  if (pdf.numPages > FILE_LIMITS.pages) {
    throw new BridleError('too_large', `The PDF has ${pdf.numPages} pages, and may have at most ${FILE_LIMITS.pages}`);
  }
  const { text: pages } = await extractText(pdf, { mergePages: false });
  if (pages.join('').length > FILE_LIMITS.textChars) {
    throw new BridleError('too_large', `A file may hold at most ${FILE_LIMITS.textChars} characters`);
  }
  return {
    pages,
    /** Whether the page shows something that its text does not have. */
    async needsOcr(page: number): Promise<boolean> {
      const { length } = (pages[page - 1] ?? '').trim();
      if (length > STAMP_CHARS) return false;
      const [{ OPS }, opened] = await Promise.all([getResolvedPDFJS(), pdf.getPage(page)]);
      const { fnArray, argsArray } = await opened.getOperatorList();
      const scans = argsArray.filter(
        (args, index) => fnArray[index] === OPS.paintImageXObject && args[1] * args[2] >= SCANNED_PIXELS,
      );
      // pdf.js leaves out a picture that it cannot decode, and the page would pass for blank.
      const decoded = (id: string) =>
        new Promise((resolve) => (id.startsWith('g_') ? opened.commonObjs : opened.objs).get(id, resolve));
      const pictures = await Promise.all(scans.map(([id]) => decoded(id)));
      opened.cleanup();
      if (length > 0) return pictures.some(Boolean);
      if (pictures.every(Boolean)) return fnArray.length > 0;
      throw new BridleError('unreadable_file', `The scan on page ${page} is damaged, or JPEG 2000, which is not read`);
    },
    async picture(page: number): Promise<Uint8Array> {
      const canvas = await peers.canvas();
      const { width, height } = (await pdf.getPage(page)).getViewport({ scale: 1 });
      // A PDF has 72 points to the inch.
      const scale = Math.min(300 / 72, SCAN_PIXELS / Math.max(width, height));
      return new Uint8Array(await renderPageAsImage(pdf, page, { scale, canvasImport: async () => canvas }));
    },
  };
}
