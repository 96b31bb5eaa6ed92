// Files for tests, made on the spot.
import { crc32, deflateSync } from 'node:zlib';
import sharp from 'sharp';

export const file = (name: string, content: Uint8Array | string) => new File([content], name);

/** Taken at 52.37500, 4.90000. */
export const photo = (background = 'orange') =>
  sharp({ create: { width: 320, height: 200, channels: 3, background } })
    .withExif({
      IFD0: { Make: 'Fieldcam', Artist: 'Ingrid Halvorsen' },
      IFD2: { DateTimeOriginal: '2026:03:04 10:20:30' },
      IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '52/1 22/1 30/1', GPSLongitudeRef: 'E', GPSLongitude: '4/1 54/1 0/1' },
    })
    .jpeg()
    .toBuffer();

/** A PNG of a few hundred bytes that says it has this many pixels a side. */
export async function pixelBomb(side: number): Promise<Buffer> {
  const png = await sharp({ create: { width: 8, height: 8, channels: 3, background: 'red' } })
    .png()
    .toBuffer();
  png.writeUInt32BE(side, 16);
  png.writeUInt32BE(side, 20);
  png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
  return png;
}

export function silence(seconds: number, rate = 8000): Buffer {
  const wav = Buffer.alloc(44 + seconds * rate * 2);
  wav.write('RIFF....WAVEfmt ');
  wav.write('data', 36);
  for (const [at, value] of Object.entries({
    4: wav.length - 8,
    16: 16,
    20: 0x10001,
    24: rate,
    28: rate * 2,
    32: 0x100002,
    40: wav.length - 44,
  })) {
    wav.writeUInt32LE(value, Number(at));
  }
  return wav;
}

type Page =
  string | { deflated: Buffer } | { jpeg: Buffer; width: number; height: number; stamp?: string; filter?: string };

/** A page is a line of text, a compressed content stream, or a picture with perhaps a `stamp` of text. */
export function pdf(...pages: Page[]): Buffer {
  const stream = (entries: string, bytes: Buffer) =>
    `<<${entries}/Length ${bytes.length}>>\nstream\n${bytes.toString('latin1')}\nendstream`;
  const line = (text: string) => `BT /F 9 Tf 20 700 Td (${text}) Tj ET`;
  const objects = ['<</Type/Catalog/Pages 2 0 R>>', '', '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>'];
  const kids = pages.map((page) => {
    const picture =
      page.jpeg &&
      objects.push(
        stream(
          `/Subtype/Image/Width ${page.width}/Height ${page.height}/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/${page.filter ?? 'DCTDecode'}`,
          page.jpeg,
        ),
      );
    const drawing = picture
      ? `${page.stamp ? line(page.stamp) : ''} 595 0 0 ${(595 * page.height) / page.width} 0 300 cm /P Do`
      : line(page);
    const content = objects.push(stream('/Filter/FlateDecode', page.deflated ?? deflateSync(drawing)));
    const resources = `/Font<</F 3 0 R>>${picture ? `/XObject<</P ${picture} 0 R>>` : ''}`;
    return `${objects.push(`<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<<${resources}>>/Contents ${content} 0 R>>`)} 0 R`;
  });
  objects[1] = `<</Type/Pages/Kids[${kids.join(' ')}]/Count ${kids.length}>>`;
  return pdfOf(objects);
}

/** The objects are numbered from 1, and the first is the catalogue. */
export function pdfOf(objects: string[]): Buffer {
  let text = '%PDF-1.4\n';
  const entries = objects.map((object, index) => {
    const offset = text.length;
    text += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return `${String(offset).padStart(10, '0')} 00000 n \n`;
  });
  const size = objects.length + 1;
  const table = `xref\n0 ${size}\n0000000000 65535 f \n${entries.join('')}`;
  return Buffer.from(
    `${text}${table}trailer\n<</Size ${size}/Root 1 0 R>>\nstartxref\n${text.length}\n%%EOF\n`,
    'latin1',
  );
}
