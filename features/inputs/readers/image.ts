import { FILE_LIMITS } from '../../../core/types/file-limits.ts';
import { BridleError } from '../../../values/errors.ts';
import { peers } from './peers.ts';

/** Providers shrink anything larger. */
const PREVIEW_PIXELS = 1568;
/** A page of A4 at 300 dots to the inch. */
export const SCAN_PIXELS = 3508;
const TAG_CHARS = 200;

async function open(content: Uint8Array, side: number, page = 0) {
  const sharp = await peers.sharp();
  // Cameras write files that decoders warn of, so only an error counts.
  return sharp(content, { page, failOn: 'error', limitInputPixels: FILE_LIMITS.pixels, autoOrient: true })
    .resize(side, side, { fit: 'inside', withoutEnlargement: true })
    .flatten({ background: 'white' });
}

export async function inspectImage(content: Uint8Array): Promise<{ width: number; height: number; pages?: number }> {
  const sharp = await peers.sharp();
  const { autoOrient: size, format, pages = 1 } = await sharp(content, { limitInputPixels: false }).metadata();
  const { width, height } = size;
  if (width * height > FILE_LIMITS.pixels) {
    const limit = `${FILE_LIMITS.pixels / 1e6} megapixels`;
    throw new BridleError('too_large', `The image is ${width} × ${height} pixels, and may have at most ${limit}`);
  }
  if (format === 'tiff' && pages > FILE_LIMITS.scannedPages) {
    throw new BridleError('too_large', `The scan has ${pages} pages, and may have at most ${FILE_LIMITS.scannedPages}`);
  }
  await (await open(content, 64)).raw().toBuffer();
  return { width, height, ...(format === 'tiff' && { pages }) };
}

/** As base64. It is encoded afresh, so none of the file's metadata, such as where it was taken, goes with it. */
export async function previewOf(content: Uint8Array): Promise<string> {
  return (await (await open(content, PREVIEW_PIXELS)).jpeg({ quality: 85 }).toBuffer()).toString('base64');
}

export async function pageOfImage(content: Uint8Array, page: number): Promise<Uint8Array> {
  return (await open(content, SCAN_PIXELS, page - 1)).png({ compressionLevel: 1 }).toBuffer();
}

const TAGS = {
  DateTimeOriginal: 'taken',
  OffsetTimeOriginal: 'utcOffset',
  Make: 'make',
  Model: 'model',
  Software: 'software',
};

/** A few tags, as written. Those that name a person or a device's serial number are left out. */
export async function exifOf(content: Uint8Array): Promise<Record<string, string>> {
  const [sharp, { default: exifr }] = await Promise.all([peers.sharp(), import('exifr')]);
  const { exif, format } = await sharp(content).metadata();
  // The block is a TIFF file, in some formats after a header.
  const block = format === 'tiff' ? content : exif?.subarray(exif.toString('latin1', 0, 4) === 'Exif' ? 6 : 0);
  const tags = (block && (await exifr.parse(Uint8Array.from(block), { reviveValues: false }))) ?? {};
  const found = Object.entries(TAGS).flatMap(([tag, name]) =>
    typeof tags[tag] === 'string' && tags[tag] ? [[name, tags[tag].slice(0, TAG_CHARS)]] : [],
  );
  const place: number[] = [tags.latitude, tags.longitude];
  if (place.every(Number.isFinite)) found.push(['location', place.map((degrees) => degrees.toFixed(5)).join(', ')]);
  return Object.fromEntries(found);
}
