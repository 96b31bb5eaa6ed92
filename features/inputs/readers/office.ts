// What DOCX and XLSX files share: a ZIP archive of XML parts, in which text is marked up alike.
import { unzipSync } from 'fflate';
import { DomUtils, parseDocument } from 'htmlparser2';
import { FILE_LIMITS } from '../../../core/types/file-limits.ts';
import { decode } from '../../../values/decode.ts';
import { BridleError } from '../../../values/errors.ts';

export type Element = ReturnType<typeof DomUtils.findAll>[number];

/** The root of each XML part whose path matches, in the order of the paths. Nothing is unpacked from a bomb. */
export function partsOf(content: Uint8Array, wanted: RegExp): Map<string, Element> {
  let bytes = 0;
  unzipSync(content, {
    filter({ originalSize }) {
      bytes += originalSize;
      return false;
    },
  });
  if (bytes > FILE_LIMITS.unpackedBytes) {
    throw new BridleError('too_large', `A file may unpack to at most ${FILE_LIMITS.unpackedBytes / 2 ** 20} MiB`);
  }
  const parts = Object.entries(unzipSync(content, { filter: ({ name }) => wanted.test(name) }));
  parts.sort(([one], [other]) => one.localeCompare(other, 'en', { numeric: true }));
  return new Map(
    parts.flatMap(([path, xml]) => {
      const root = parseDocument(decode(xml), { xmlMode: true }).children.find(DomUtils.isTag);
      return root ? [[path, root] as const] : [];
    }),
  );
}

/** Each program chooses its own prefixes. */
const unprefixed = (name: string) => name.slice(name.indexOf(':') + 1);

export const childrenOf = (element: Element | undefined, name?: string): Element[] =>
  (element?.children ?? []).filter(DomUtils.isTag).filter((child) => !name || unprefixed(child.name) === name);

export const childAt = (element: Element | undefined, ...path: string[]): Element | undefined =>
  path.reduce((parent, name) => childrenOf(parent, name)[0], element);

export const attributeOf = (element: Element | undefined, name = 'val') =>
  Object.entries(element?.attribs ?? {}).find(([key]) => unprefixed(key) === name)?.[1];

const isOn = (flag: Element | undefined) => !!flag && !/^(0|false|off)$/.test(attributeOf(flag) ?? '');

/** XML cannot hold this character, so no text has it. */
const CELL_END = '\0';

/** As many as `count` says. Word's tables have at most 63 columns. */
const emptyCells = (count: Element | undefined, usual: number) =>
  CELL_END.repeat(Math.min(Number(attributeOf(count)) || usual, 63));

/** A run's text, with those of its properties that change what it says. */
function styled(text: string, properties: Element | undefined): string {
  const has = (name: string) => isOn(childAt(properties, name));
  if (has('vanish')) return '';
  // An exponent or a note's mark would join the figure before it. The "st" of "1st" should.
  const isRaised = attributeOf(childAt(properties, 'vertAlign')) === 'superscript' && /^[-+−]?\d/.test(text);
  const shown = isRaised ? `^(${text})` : text;
  return has('strike') || has('dstrike') ? `~~${shown}~~` : shown;
}

export const tableRow = (cells: string[]) =>
  `| ${cells
    .map((cell) =>
      cell
        .trim()
        .replace(/\s*\n\s*/g, ' / ')
        .replaceAll('|', '\\|'),
    )
    .join(' | ')} |`;

/**
 * The text that Office shows for a part, with tracked changes accepted. An element that is not named here gives the
 * text of its children, so what an unknown one wraps is kept. `labelOf` numbers a paragraph.
 */
export function textOfPart(root: Element, labelOf: (paragraph: Element) => string = () => ''): string {
  const inside = (element: Element | undefined): string => childrenOf(element).map(textOf).join('');
  function textOf(element: Element): string {
    const id = attributeOf(element, 'id');
    const at = (...path: string[]) => childAt(element, ...path);
    switch (unprefixed(element.name)) {
      case 't':
        return childrenOf(element).length > 0 ? inside(element) : DomUtils.textContent(element);
      case 'v':
        return `${DomUtils.textContent(element)}\t`;
      case 'p':
        return `${labelOf(element)}${inside(element)}\n`;
      case 'cat':
      case 'ser':
        return `${inside(element)}\n`;
      case 'r':
        return styled(inside(element), at('rPr'));
      case 'tr': {
        const cells = emptyCells(at('trPr', 'gridBefore'), 0) + inside(element);
        return at('trPr', 'del') ? '' : `${tableRow(cells.split(CELL_END).slice(0, -1))}\n`;
      }
      case 'tc':
        return inside(element) + emptyCells(at('tcPr', 'gridSpan'), 1);
      case 'tab':
      case 'ptab':
        return '\t';
      case 'br':
      case 'cr':
        return '\n';
      case 'noBreakHyphen':
        return '-';
      case 'sym':
        return `[symbol ${attributeOf(element, 'char')} of ${attributeOf(element, 'font')}]`;
      case 'txbxContent':
        return `\n${inside(element)}`;
      case 'rt':
      case 'num':
      case 'sub':
        return `(${inside(element)})`;
      case 'den':
        return `/(${inside(element)})`;
      case 'sup':
        return `^(${inside(element)})`;
      case 'checkBox':
        return isOn(at('checked') ?? at('default')) ? '[x]' : '[ ]';
      case 'ddList':
        return (
          attributeOf(childrenOf(element, 'listEntry')[Number(attributeOf(at('result') ?? at('default')) ?? 0)]) ?? ''
        );
      case 'footnoteReference':
      case 'endnoteReference':
      case 'commentReference':
        return `[${unprefixed(element.name).replace('Reference', '')} ${id}]`;
      case 'footnote':
      case 'endnote':
      case 'comment':
        return inside(element).trim() && `[${unprefixed(element.name)} ${id}] ${inside(element).trim()}\n`;
      case 'blip':
      case 'imagedata':
        return '[A picture is not read] ';
      case 'altChunk':
      case 'OLEObject':
        return '[An embedded file is not read]\n';
      // The same thing twice, for newer and for older programs.
      case 'AlternateContent':
        return inside(at('Choice')) || inside(at('Fallback'));
      case 'del':
      case 'moveFrom':
      case 'pPr':
        return '';
      default:
        return inside(element);
    }
  }
  return inside(root)
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
