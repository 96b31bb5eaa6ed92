import { BridleError } from '../../core/errors.ts';
import { FILE_LIMITS } from '../../core/inputs/limits.ts';
import { SCAN_PIXELS } from './image.ts';
import { peers } from './peers.ts';

/** The text of each page, and the means to draw one. */
export async function openPdf(content: Uint8Array) {
  const { getDocumentProxy, extractText, renderPageAsImage } = await peers.pdf();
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
    async picture(page: number): Promise<Uint8Array> {
      const canvas = await peers.canvas();
      const { width, height } = (await pdf.getPage(page)).getViewport({ scale: 1 });
      // A PDF has 72 points to the inch.
      const scale = Math.min(300 / 72, SCAN_PIXELS / Math.max(width, height));
      return new Uint8Array(await renderPageAsImage(pdf, page, { scale, canvasImport: async () => canvas }));
    },
  };
}
