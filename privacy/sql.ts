// Putting a value back into SQL text so that it stays a value.
import { mayHoldPlaceholder, PLACEHOLDER } from './dictionary.ts';

const STATEMENT =
  /^[\s(]*(?:(?:--[^\n]*\n|\/\*[\s\S]*?\*\/)\s*){0,20}(?:select\s[\s\S]*?\bfrom\s|with\s+(?:recursive\s+)?\S+\s*(?:as\s*)?\(|insert\s+into\s|update\s+\S+\s+(?:\S+\s+){0,2}set\s|delete\s+from\s|merge\s+into\s|explain\s+(?:analyze\s+)?select\s)/i;

const SQL_NAME = /sql_?(query|text|statement)?$/i;

/** By the argument's name or, under a name such as `query`, by how the text starts. Prose may start with "Select". */
export function isSql(name: string, text: string): boolean {
  return SQL_NAME.test(name) || (/^q$|query|statement|command/i.test(name) && STATEMENT.test(text));
}

/** Comments, and strings and identifiers of each kind of quote. One that is never closed runs to the end. */
export const QUOTED =
  /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|(?<!\w)[eE]'(?:[^'\\]|\\[\s\S]?|'')*'?|'[^']*'?|"[^"]*"?|`[^`]*`?|(?<!\w)(\$\w*\$)[\s\S]*?(?:\1|$)/g;

/** A value cannot be put where the model wrote its placeholder. */
export class UnsafeValue extends Error {}

function within(quote: string, value: string): string {
  // Databases differ on whether a backslash is an escape, so one before a quote or at the end has no safe spelling.
  if (new RegExp(`\\\\(${quote}|$)`).test(value)) throw new UnsafeValue();
  return value.replaceAll(quote, quote + quote);
}

function bare(value: string): string {
  if (/^((0|[1-9]\d*)(\.\d+)?|true|false)$/.test(value)) return value;
  // After a minus sign, a second one would start a comment.
  return /^-\d+(\.\d+)?$/.test(value) ? `(${value})` : `'${within("'", value)}'`;
}

/** A text is quoted even if it looks like a number. Throws `UnsafeValue`. */
export function sqlLiteral(value: unknown, decimals?: number): string {
  if (typeof value === 'string') return `'${within("'", value)}'`;
  if (typeof value === 'number') return bare(decimals ? value.toFixed(decimals) : String(value));
  if (typeof value === 'boolean' || value === null) return String(value);
  throw new UnsafeValue();
}

function escaperFor(piece: string, dollarTag: string | undefined): (value: string) => string {
  if (/^(--|\/\*)/.test(piece)) return (value) => value.replace(/[\r\n*/]/g, ' ');
  if (/^e/i.test(piece)) return (value) => value.replace(/['\\]/g, '$&$&');
  if (!dollarTag) return (value) => within(piece.charAt(0), value);
  return (value) => {
    if (value.includes('$')) throw new UnsafeValue();
    return value;
  };
}

/** `lookUp` gives undefined for a token that is not a placeholder. Throws `UnsafeValue`. */
export function fillSql(sql: string, lookUp: (token: string) => string | undefined): string {
  const fill = (piece: string, write: (value: string) => string) =>
    piece.replace(PLACEHOLDER, (token) => {
      const value = lookUp(token);
      return value === undefined ? token : write(value);
    });
  let filled = '';
  let from = 0;
  for (const { 0: piece, 1: dollarTag, index } of sql.matchAll(QUOTED)) {
    // Databases disagree on where a comment with another inside it ends.
    if (piece.startsWith('/*') && piece.includes('/*', 2) && mayHoldPlaceholder(sql)) throw new UnsafeValue();
    filled += fill(sql.slice(from, index), bare) + fill(piece, escaperFor(piece, dollarTag));
    from = index + piece.length;
  }
  return filled + fill(sql.slice(from), bare);
}
