// The converters that there are for Node.js 20 leave out headers, footers, fields or equations, so the parts are read here.
import { numberingOf } from './docx-numbering.ts';
import { partsOf, textOfPart } from './office.ts';

/** The parts that Word shows, in the order that they are given in, and what each is called. */
const SHOWN = {
  document: '',
  header: 'Page header:\n',
  footer: 'Page footer:\n',
  footnotes: '',
  endnotes: '',
  comments: '',
  'charts/chart': 'Chart:\n',
  'diagrams/data': 'Diagram:\n',
};

const PARTS = new RegExp(`^word/(${Object.keys(SHOWN).join('|')}|numbering|styles)\\d*\\.xml$`);

/** The text of the body, then that of each other part. */
export function readDocx(content: Uint8Array): string[] {
  const parts = [...partsOf(content, PARTS)];
  const named = (name: string) => parts.filter(([path]) => PARTS.exec(path)?.[1] === name).map(([, root]) => root);
  if (named('document').length === 0) throw new Error('it has no word/document.xml');
  const labelOf = numberingOf(named('numbering')[0], named('styles')[0]);
  return Object.entries(SHOWN).flatMap(([name, caption]) => {
    // The first page, and odd and even ones, often have the same header.
    const texts = new Set(named(name).map((root) => textOfPart(root, labelOf)));
    return [...texts].filter(Boolean).map((text) => caption + text);
  });
}
