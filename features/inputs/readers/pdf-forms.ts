// What a reader shows on top of a page's own text: the values of form fields, typed text, stamps and comments.
import type { Mark } from './pdf-layout.ts';

/** As pdf.js gives it. */
interface Annotation {
  id: string;
  subtype: string;
  rect: number[];
  hidden?: boolean;
  contentsObj?: { str: string };
  richText?: { str: string };
  file?: { filename: string };
  fieldType?: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  password?: boolean;
  actions?: { Format?: unknown } | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  exportValue?: string;
  radioButton?: boolean;
  buttonValue?: string;
}

export const unreadFile = (name: string) => `[The attached file "${name}" is not read]`;

const box = (isTicked: boolean) => (isTicked ? '[x]' : '[ ]');

function shownIn(field: Annotation, drawn: string): string {
  const { fieldValue, options } = field;
  if (field.hidden || field.password) return '';
  if (field.checkBox || field.radioButton)
    return box(fieldValue !== 'Off' && !!fieldValue && fieldValue === (field.exportValue ?? field.buttonValue));
  // A field with a format holds 0.15 where it shows 15%.
  if (field.fieldType === 'Btn' || (field.actions?.Format && drawn)) return drawn;
  const shown = (value: string) => options?.find(({ exportValue }) => exportValue === value)?.displayValue ?? value;
  return [fieldValue ?? []].flat().map(shown).join(', ') || drawn;
}

function noteOf({ subtype, contentsObj, richText, file }: Annotation, drawn: string): string {
  const contents = (contentsObj?.str || richText?.str || '').trim();
  // A pop-up repeats the annotation that it belongs to, and a link's contents are shown to nobody.
  if (subtype === 'Popup' || subtype === 'Link') return '';
  if (subtype === 'FreeText') return contents || drawn;
  const parts = [
    (subtype === 'Stamp' || subtype === 'Watermark') && `[${subtype}: ${drawn || 'a picture, which is not read'}]`,
    subtype === 'StrikeOut' && '[Text here is struck out]',
    contents && contents !== drawn && `[Comment: ${contents}]`,
    file && unreadFile(file.filename),
  ];
  return parts.filter(Boolean).join(' ');
}

/** `drawnById` has the text that each annotation's appearance draws. */
export function marksOf(annotations: Annotation[], drawnById: Map<string, string>): Mark[] {
  return annotations.flatMap((annotation) => {
    const { id, subtype, rect, alternativeText, fieldName, checkBox, radioButton, buttonValue } = annotation;
    const drawn = drawnById.get(id)?.trim() ?? '';
    const text = (subtype === 'Widget' ? shownIn : noteOf)(annotation, drawn).replace(/\r\n?/g, '\n').trim();
    const name = [alternativeText || fieldName, radioButton && buttonValue].filter(Boolean).join(' ');
    const isBlankField = /^(Tx|Ch)$/.test(annotation.fieldType ?? '') && !annotation.hidden && !annotation.password;
    return text || isBlankField ? [{ text, rect, name, precedesLabel: checkBox || radioButton }] : [];
  });
}

/** A page of a dynamic XFA form, which pdf.js lays out as HTML. */
export interface XfaNode {
  name: string;
  value?: string;
  attributes?: { type?: string; value?: string; checked?: boolean; selected?: boolean; textContent?: string };
  children?: (XfaNode | null)[];
}

export function textOfXfa(page: XfaNode): string {
  const textOf = (node: XfaNode | null): string => {
    const { name, value = '', attributes = {}, children = [] } = node ?? { name: '' };
    if (name === 'option') return attributes.selected ? value : '';
    if (attributes.type === 'checkbox' || attributes.type === 'radio') return box(!!attributes.checked);
    if (name === 'input') return attributes.type === 'password' ? '' : (attributes.value ?? '');
    const text = (attributes.textContent ?? value) + children.map(textOf).join(name === 'label' ? ' ' : '');
    if (name === 'label') return text.replace(/\s*\n\s*/g, ' ');
    return ['div', 'p', 'br', 'li'].includes(name) ? `${text}\n` : text;
  };
  return textOf(page)
    .replace(/\s*\n\s*/g, '\n')
    .trim();
}
