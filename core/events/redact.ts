import { redact } from '../../privacy/redact.ts';
import type { EventDefinition } from './fields.ts';
import type { Draft } from './index.ts';

/** The fields that hold free text, and are redacted. Arguments, snapshots and session metadata must stay exact. */
const FREE_TEXT = new Set(
  'text detail note comment reason result facts lessons dryRun marks payload statement earlier pieces'.split(' '),
);

function redactAll(value: unknown): unknown {
  if (typeof value === 'string') return redact(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(redactAll);
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, redactAll(child)]));
}

/** The fact without card numbers and secrets. */
export function redactFact({ type, data }: Draft, { bodyFields }: EventDefinition): Draft {
  const isFree = (name: string) => FREE_TEXT.has(name) && bodyFields.has(name);
  const fields = Object.entries(data).map(([name, value]) => [name, isFree(name) ? redactAll(value) : value]);
  return { type, data: Object.fromEntries(fields) } as Draft;
}
