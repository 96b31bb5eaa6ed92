import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';

export function sha256(text: string): string {
  return hash('sha256', text);
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonical(value: unknown): string {
  return stringify(value) ?? 'null';
}

export function digestOf(value: unknown): string {
  return sha256(canonical(value));
}
