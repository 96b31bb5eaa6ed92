// The jobs of the reader process. Each imports only what it needs, as it starts afresh.

import type { Artifact, Piece } from '../../../core/types/attachments.ts';
import { FILE_LIMITS, refuseLongText } from '../../../core/types/file-limits.ts';
import { DOCX, MEDIA_TYPES, plainType, UNLABELLED, unsupported, XLSX } from '../../../resources/media-types.ts';
import { BridleError } from '../../../values/errors.ts';
import type { OcrSettings } from '../options.ts';
import { parseEmail } from './email.ts';
import { exifOf, inspectImage, pageOfImage, previewOf } from './image.ts';
import { recognise } from './ocr.ts';
import { inspectPdf, openPdf, showPdfPage } from './pdf.ts';

interface File {
  content: Uint8Array;
}

async function inspectAudio(content: Uint8Array, mediaType: string): Promise<Pick<Artifact, 'seconds'>> {
  const { parseBuffer } = await import('music-metadata');
  const { format } = await parseBuffer(content, mediaType, { duration: true, skipCovers: true });
  if (format.hasVideo) throw unsupported('The file is a video');
  if (!format.codec && !format.sampleRate) throw new Error('it has no sound in it');
  const seconds = format.duration || undefined;
  if (seconds && seconds > FILE_LIMITS.audioSeconds) {
    throw new BridleError('too_large', `A recording may last at most ${FILE_LIMITS.audioSeconds / 60} minutes`);
  }
  return { seconds };
}

/** Office files have no pages until they are laid out. A workbook has a piece for each sheet. */
async function readOffice(content: Uint8Array, mediaType: string) {
  const [model, texts] =
    mediaType === DOCX
      ? [null, (await import('./docx.ts')).readDocx(content)]
      : ['SheetJS', await (await import('./xlsx.ts')).readXlsx(content)];
  refuseLongText(texts.join('').length);
  return { model, confidence: 1, pieces: texts.map((text): Piece => ({ text })) };
}

const isOffice = (mediaType: string) => mediaType === DOCX || mediaType === XLSX;

/** Its content says what it is, and must agree with its label. It is decoded once, so that a bomb goes off here. */
async function inspect({ content, label }: File & { label: string }): Promise<Omit<Artifact, 'hash' | 'bytes'>> {
  const found = await (await import('file-type')).fileTypeFromBuffer(content);
  const mediaType = found && plainType(found.mime);
  if (mediaType === 'application/x-cfb') {
    throw unsupported("The file has a password, or one of Office's older formats. Save it as DOCX or XLSX without one");
  }
  if (label !== UNLABELLED && mediaType !== label) {
    const is = mediaType ? `is ${mediaType}` : 'is not';
    throw new BridleError('unsupported_file', `The file is labelled ${label}, but its content ${is}`);
  }
  if (!mediaType) throw unsupported('The file is of no known type, and text needs a Content-Type');
  if (!MEDIA_TYPES[mediaType]) throw unsupported(`The file is ${mediaType}`);
  if (mediaType.startsWith('image/')) return { mediaType, ...(await inspectImage(content)) };
  if (mediaType.startsWith('audio/')) return { mediaType, ...(await inspectAudio(content, mediaType)) };
  if (!isOffice(mediaType)) return { mediaType, pages: await inspectPdf(content) };
  await readOffice(content, mediaType);
  return { mediaType };
}

async function pagesOf(content: Uint8Array, mediaType: string) {
  if (mediaType === 'application/pdf') return openPdf(content);
  const { pages = 1 } = await inspectImage(content);
  return {
    pages: Array.from({ length: pages }, () => ({ text: '', needsOcr: true })),
    picture: (page: number) => pageOfImage(content, page),
  };
}

type Page = Piece & { page: number };

/** A page's own text, or else what OCR finds in it. */
async function text({ content, mediaType, ocr }: File & { mediaType: string; ocr: OcrSettings }) {
  if (isOffice(mediaType)) return readOffice(content, mediaType);
  const { pages, picture } = await pagesOf(content, mediaType);
  const pieces: Page[] = pages.map(({ text }, index) => ({ page: index + 1, text }));
  const scanned = pieces.filter((_, index) => pages[index]?.needsOcr);
  const ownText = { model: 'pdf.js', confidence: 1, pieces };
  if (scanned.length === 0) return ownText;
  return readScans(pieces, scanned, picture, ocr).catch((error) => {
    // Slides with photos look like stamped scans, and their own text is better than none.
    if (!(error instanceof BridleError) || scanned.some((piece) => !piece.text.trim())) throw error;
    for (const piece of scanned) piece.text += `\n[Part of this page is not read: ${error.message}]`;
    return { ...ownText, confidence: null };
  });
}

/** Writes what it finds into `scanned`, which are some of `pieces`. The confidence is that of the worst page. */
async function readScans(
  pieces: Page[],
  scanned: Page[],
  picture: (page: number) => Promise<Uint8Array>,
  ocr: OcrSettings,
) {
  if (scanned.length > FILE_LIMITS.scannedPages) {
    throw new BridleError('too_large', `At most ${FILE_LIMITS.scannedPages} pages of a file are read by OCR`);
  }
  const confidences: number[] = [];
  await recognise(ocr, async (read) => {
    for (const piece of scanned) {
      const found = await read(await picture(piece.page));
      const missed = piece.text.split('\n').filter((line) => !found.text.includes(line.trim()));
      piece.text = [...missed, found.text].join('\n');
      if (found.text.trim()) confidences.push(found.confidence / 100);
    }
  });
  const confidence = confidences.length > 0 ? Math.min(...confidences) : null;
  return { model: `tesseract.js/${ocr.languages.join('+')}`, confidence, pieces };
}

export const readers = {
  inspect,
  text,
  email: ({ content }: File) => parseEmail(content),
  exif: ({ content }: File) => exifOf(content),
  preview: ({ content }: File) => previewOf(content),
  page: ({ content, page }: File & { page: number }) => showPdfPage(content, page),
};
