import { ownRules } from './own.ts';

/** By hash, the release that each rules file was published with. scripts/publish-rules.mjs adds a line at each release. */
export const PUBLISHED_RULES: Record<string, string> = {};

/** Whose rules these are, if this build knows. Its own may have been changed since the release whose version it has. */
export function originOf(id: string): string | undefined {
  if (Object.hasOwn(PUBLISHED_RULES, id)) return `Bridle ${PUBLISHED_RULES[id]}`;
  return id === ownRules().id ? 'this build, which no release has published' : undefined;
}
