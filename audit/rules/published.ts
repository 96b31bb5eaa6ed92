import { HARNESS_VERSION } from '../../core/version.ts';
import { ownRules } from './own.ts';
/** By hash, the release that each rules file was published with. scripts/publish-rules.mjs adds a line at each release. */
export const PUBLISHED_RULES: Record<string, string> = {};

/** The release that these rules belong to, if this one knows of it. */
export function releaseOf(id: string): string | undefined {
  if (id === ownRules().id) return HARNESS_VERSION;
  return Object.hasOwn(PUBLISHED_RULES, id) ? PUBLISHED_RULES[id] : undefined;
}
