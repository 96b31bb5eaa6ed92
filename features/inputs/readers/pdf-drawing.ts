// What a page's drawing instructions tell that its text does not.
import type { getDocumentProxy } from 'unpdf';
import { peers } from './peers.ts';

export type PdfPage = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>['getPage']>>;

/** More than a logo, and less than a faxed page. */
const SCANNED_PIXELS = 500_000;
/** A picture with a shorter side is a rule, a bullet or a shading, and cannot hold a letter. */
const LEGIBLE_SIDE = 12;
/** The rendering mode in which a scanner lays the text that it recognised over its picture. */
const INVISIBLE = 3;

/** pdf.js gives a font that failed to load as its error message. */
type Font = string | { composite?: boolean; toUnicode?: object };
/** A number moves the pen. */
type Glyph = number | { unicode: string } | null;

export async function drawingOf(page: PdfPage) {
  const { OPS } = await (await peers.pdf()).getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList();
  const objectOf = <Value>(id: string) =>
    new Promise<Value>((resolve) => (id.startsWith('g_') ? page.commonObjs : page.objs).get(id, resolve));
  const drawing = {
    /** Apart from its annotations. */
    isBlank: true,
    hasTextLayer: false,
    /** Text in such a font is missing from the page's text. */
    hasBrokenFont: false,
    /** For these, the page's text has the numbers of the glyphs as if they were characters. */
    unmappedFonts: new Set<string>(),
    /** Its large pictures. pdf.js leaves out one that it cannot decode, and the page would pass for blank. */
    scans: [] as ('decoded' | 'undecodable')[],
    /** Of any size that could say something. */
    hasPicture: false,
    /** What each annotation draws, by its id. */
    annotationTexts: new Map<string, string>(),
  };
  let annotation: string | undefined;
  const write = (text: string) =>
    annotation && drawing.annotationTexts.set(annotation, (drawing.annotationTexts.get(annotation) ?? '') + text);

  for (const [index, operator] of fnArray.entries()) {
    const args = argsArray[index];
    if (operator === OPS.beginAnnotation) annotation = args[0];
    else if (operator === OPS.endAnnotation) annotation = undefined;
    else if (operator === OPS.showText) {
      const text = args[0].map((glyph: Glyph) => (typeof glyph === 'object' && glyph?.unicode) || '').join('');
      // A field with a box for each character draws them one by one.
      write(text.length > 1 ? `${text} ` : text);
    }
    if (annotation || operator === OPS.endAnnotation) continue;
    if (operator !== OPS.save && operator !== OPS.restore) drawing.isBlank = false;
    if (operator === OPS.setTextRenderingMode && args[0] === INVISIBLE) drawing.hasTextLayer = true;
    if (operator === OPS.setFont) {
      const font = await objectOf<Font>(args[0]);
      if (typeof font === 'string') drawing.hasBrokenFont = true;
      else if (font.composite && 'firstChar' in (font.toUnicode ?? {})) drawing.unmappedFonts.add(args[0]);
    }
    const isStored = operator === OPS.paintImageXObject;
    // A scan in black and white is often a mask.
    if (!isStored && operator !== OPS.paintImageMaskXObject && operator !== OPS.paintInlineImageXObject) continue;
    const [width, height] = isStored ? [args[1], args[2]] : [args[0].width, args[0].height];
    if (Math.min(width, height) >= LEGIBLE_SIDE) drawing.hasPicture = true;
    if (width * height >= SCANNED_PIXELS)
      drawing.scans.push(!isStored || (await objectOf(args[0])) ? 'decoded' : 'undecodable');
  }
  return drawing;
}
