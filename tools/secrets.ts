import { LIMITS } from '../values/limits.ts';
import { cleanText, clip } from '../values/text.ts';

export type Redact = (text: string) => string;

/** Hiding values such as `1` or `-y` would garble every message, and protect nothing. */
const SHORTEST_SECRET = 4;
const REDACTED = '[redacted]';

/** Takes the given values out of a text, and changes nothing else. */
export function hider(values: string[]): Redact {
  const secrets = [...new Set(values.flatMap(withParts))]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => withoutCutOff(rest.replaceAll(secret, REDACTED), secret), text);
}

/** A text that was clipped before it came here may end in the start of a secret. */
function withoutCutOff(text: string, secret: string): string {
  if (!text.includes('…')) return text;
  const hideEnd = (piece: string) => {
    const start = secret.slice(0, SHORTEST_SECRET);
    for (let at = piece.indexOf(start, piece.length - secret.length); at >= 0; at = piece.indexOf(start, at + 1))
      if (secret.startsWith(piece.slice(at))) return piece.slice(0, at) + REDACTED;
    return piece;
  };
  const pieces = text.split('…');
  return [...pieces.slice(0, -1).map(hideEnd), pieces.at(-1)].join('…');
}

/** Makes foreign text fit for an error message: clean, bounded, and without the given values. */
export function redactor(values: string[]): Redact {
  const hide = hider(values);
  return (text) => cleanText(clip(hide(text), LIMITS.errorDetailChars));
}

/** A server may quote only the secret of `Bearer secret`, `--key=secret` or `postgres://user:secret@host`. */
function withParts(value: string): string[] {
  const assigned = [...value.matchAll(/=([^\s;&]+)/g)].map(([, part]) => part);
  const lastWord = /\s(\S+)$/.exec(value)?.[1];
  const password = /:\/\/[^:/]*:([^@]+)@/.exec(value)?.[1];
  return [value, ...assigned, lastWord, password].filter((part) => part !== undefined);
}
