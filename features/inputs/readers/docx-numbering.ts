// The numbers of a document's clauses and list items, which Word works out and does not store.
import { attributeOf, childAt, childrenOf, type Element } from './office.ts';

const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function roman(number: number): string {
  const [sign, worth] = ROMAN.find(([, each]) => each <= number) ?? [];
  return worth ? sign + roman(number - worth) : '';
}

/** A format that is not one of these, such as another script's digits, gives Arabic digits. */
function spelled(number: number, format = ''): string {
  const letter = () => String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  const text = format.endsWith('Roman') ? roman(number) : format.endsWith('Letter') ? letter() : String(number);
  return format.startsWith('upper') ? text.toUpperCase() : text.padStart(format === 'decimalZero' ? 2 : 0, '0');
}

const indexed = (parent: Element | undefined, name: string, key: string) =>
  new Map(childrenOf(parent, name).map((child) => [attributeOf(child, key), child]));

/** Gives the function that labels a paragraph. It counts, so it must see the paragraphs in order. */
export function numberingOf(numbering: Element | undefined, stylesPart: Element | undefined) {
  const styles = indexed(stylesPart, 'style', 'styleId');
  const lists = indexed(numbering, 'num', 'numId');
  const schemes = indexed(numbering, 'abstractNum', 'abstractNumId');
  // Lists of one scheme count on together, unless one says that it starts again.
  const counts = new Map<Element, number[]>();
  const restarted = new Set<Element>();

  /** The paragraph's own, or else that of its style or of a style behind that. */
  function setting(paragraph: Element, name: string): string | undefined {
    const chain = new Set([paragraph, styles.get(attributeOf(childAt(paragraph, 'pPr', 'pStyle')))]);
    for (const each of chain) {
      const value = attributeOf(childAt(each, 'pPr', 'numPr', name));
      if (value !== undefined) return value;
      chain.add(styles.get(attributeOf(childAt(each, 'basedOn'))));
    }
  }

  return (paragraph: Element): string => {
    const list = lists.get(setting(paragraph, 'numId'));
    const scheme = schemes.get(attributeOf(childAt(list, 'abstractNumId')));
    if (!list || !scheme) return '';
    const depth = Number(setting(paragraph, 'ilvl') ?? 0);
    const overrideAt = (level: number) => indexed(list, 'lvlOverride', 'ilvl').get(String(level));
    const property = (level: number, name: string) =>
      attributeOf(
        childAt(childAt(overrideAt(level), 'lvl') ?? indexed(scheme, 'lvl', 'ilvl').get(String(level)), name),
      );
    const startOf = (level: number) => Number(property(level, 'start') ?? 1);

    const count = (counts.get(scheme) ?? []).slice(0, depth + 1);
    const restart = childAt(overrideAt(depth), 'startOverride');
    if (restart && !restarted.has(restart)) count[depth] = Number(attributeOf(restart));
    else count[depth] = (count[depth] ?? startOf(depth) - 1) + 1;
    if (restart) restarted.add(restart);
    counts.set(scheme, count);

    if (property(depth, 'numFmt') === 'bullet') return `${'  '.repeat(depth)}- `;
    const label = property(depth, 'lvlText')?.replace(/%(\d)/g, (_, place) =>
      spelled(count[place - 1] ?? startOf(place - 1), property(place - 1, 'numFmt')),
    );
    return label ? `${label} ` : '';
  };
}
