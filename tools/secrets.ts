import { LIMITS } from '../values/limits.ts';
import { cleanText, clip } from '../values/text.ts';

export type Redact = (text: string) => string;

/** Hiding values such as `1` or `-y` would garble every message, and protect nothing. */
const SHORTEST_SECRET = 4;

/** Takes the given values out of a text, and changes nothing else. */
export function hider(values: string[]): Redact {
  const secrets = [...new Set(values.flatMap(withParts))]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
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
