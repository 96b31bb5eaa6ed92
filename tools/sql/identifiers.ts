import pg from 'pg';

const MAX_NAME_BYTES = 63;

export const quote = pg.escapeIdentifier;

export function fullName({ schema, name }: { schema: string; name: string }): string {
  return `${quote(schema)}.${quote(name)}`;
}

export function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** The name that an identifier stands for: lower case unless it is quoted, and cut as PostgreSQL cuts it. */
export function identifierOf(text: string): string {
  const name = text.startsWith('"') ? text.slice(1, -1).replaceAll('""', '"') : lowerAscii(text);
  return name.slice(0, new TextEncoder().encodeInto(name, new Uint8Array(MAX_NAME_BYTES)).read);
}

export const quoteText = (text: string) => `'${text.replaceAll("'", "''")}'`;
