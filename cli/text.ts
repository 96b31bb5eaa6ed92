// Everything that the command prints is built as `Text` and goes through `render`, which escapes every string in it.
// So nothing that a model, a tool or a user wrote can move the cursor, restyle the terminal or reorder what is read.
import { styleText } from 'node:util';
import { clip } from '../values/text.ts';

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** An empty value prints nothing, so that a part can be conditional. */
export type Text =
  string | false | null | undefined | Text[] | { style: Style; text: Text } | { hang: number; text: Text };

const styled =
  (style: Style) =>
  (...text: Text[]): Text => ({ style, text });

export const bold = styled('bold');
export const dim = styled('dim');
export const red = styled('red');
export const green = styled('green');
export const yellow = styled('yellow');
export const cyan = styled('cyan');

/** Indents every line but the first. */
export const hanging = (hang: number, text: Text): Text => ({ hang, text });
export const indented = (text: Text): Text => ['  ', hanging(2, text)];

function joined(separator: string, parts: Text[]): Text {
  return parts.filter(Boolean).map((part, index) => [index > 0 && separator, part]);
}

export const lines = (...parts: Text[]) => joined('\n', parts);
export const paragraphs = (...parts: Text[]) => joined('\n\n', parts);

/** Text that cannot start a line of its own, and so cannot pose as another field or row. */
export function oneLine(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  return clip(text.replace(/\s+/g, ' ').trim(), maxLength);
}

/** Controls and invisible formatting, except line feeds, tabs, and the joiners that emoji and some scripts need. */
const UNPRINTABLE = /(?![\n\t])(?!(?<=\P{ASCII})[\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Spells them as JSON does, so JSON text keeps its value. */
export function escapeUnprintable(text: string): string {
  const spell = (character: string) =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  // Passing over plain ASCII first is many times quicker.
  return text.replace(/[^\n\t -~]+/g, (run) => run.replace(UNPRINTABLE, spell));
}

/** Styles apply only if `stream` is a terminal that wants colour. */
export function render(text: Text, stream?: NodeJS.WritableStream): string {
  if (!text) return '';
  if (typeof text === 'string') return escapeUnprintable(text.replaceAll('\r\n', '\n'));
  if (Array.isArray(text)) return text.map((part) => render(part, stream)).join('');
  const inner = render(text.text, stream);
  if ('hang' in text) return inner.replace(/\n(?!\n)/g, `\n${' '.repeat(text.hang)}`);
  return stream ? styleText(text.style, inner, { stream }) : inner;
}
