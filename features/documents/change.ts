// What a reviewer is told of an edit.

import type { DocumentContent, DocumentRecord } from './schema.ts';
import { CUSTOMER_PLANE, PUBLIC_PLANE } from './schema.ts';

/** Something that an edit draws on. */
export interface Origin {
  name: string;
  plane: string;
}

/** Planes of a tenant's own have no order, so any move from one may reach new readers. */
function reachesFurther(from: string, to: string): boolean {
  return from !== to && from !== PUBLIC_PLANE && (from !== CUSTOMER_PLANE || to === PUBLIC_PLANE);
}

/** Warnings come first, as a long dry run is cut. Written text is quoted, so it cannot pose as a line of its own. */
export function describeChange(
  key: string,
  current: DocumentRecord | undefined,
  next: DocumentContent,
  origins: Origin[],
): string {
  const quote = JSON.stringify;
  const target = `${quote(next.plane)}${next.plane === CUSTOMER_PLANE ? ', which every customer can read' : ''}`;
  const warnings = [...(current ? [{ name: 'the whole document', plane: current.plane }] : []), ...origins]
    .filter(({ plane }) => reachesFurther(plane, next.plane))
    .map(({ name, plane }) => `WIDER PLANE: ${name} goes from ${quote(plane)} to ${target}.`);
  const fields = (['title', 'kind', 'about', 'plane'] as const)
    .filter((field) => next[field] !== (current?.[field] ?? null))
    .map((field) => `${field}: ${current ? `${quote(current[field])} → ` : ''}${quote(next[field])}`);
  const before = new Set(current?.claims.map(({ text }) => text));
  const after = new Set(next.claims.map(({ text }) => text));
  const removed = [...before].filter((text) => !after.has(text));
  const added = [...after].filter((text) => !before.has(text));
  const action = current ? `Replaces version ${current.version} of ${key}` : `Creates ${key}`;
  return [
    ...new Set(warnings),
    `${action}, in the plane ${target}.`,
    ...fields,
    `Claims: ${added.length} added, ${removed.length} removed, ${after.size - added.length} kept.`,
    ...removed.map((text) => `- ${quote(text)}`),
    ...added.map((text) => `+ ${quote(text)}`),
  ].join('\n');
}
