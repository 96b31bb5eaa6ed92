import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { describeIssues } from '../values/json.ts';
import { withinTime } from '../values/time.ts';
import { Matcher } from './matcher.ts';

const MAX_TERMS = 1_000_000;
const LOAD_TIMEOUT_MS = 30_000;

export const termList = z.array(z.union([z.string(), z.number(), z.bigint()]).nullable()).max(MAX_TERMS);
type TermList = z.infer<typeof termList>;
export type TermLoader = (context: { tenant: string; signal: AbortSignal }) => TermList | Promise<TermList>;

/** Rejects if a list is due to be reloaded and cannot be, since a stale list would leave new terms unmasked. */
export type Terms = (tenant: string) => Promise<Matcher[]>;

function matcherOf(kind: string, list: TermList): Matcher {
  const matcher = new Matcher();
  for (const term of list) if (term !== null) matcher.add(String(term).trim(), kind, { listed: true });
  return matcher;
}

export function createTerms(sources: Record<string, TermList | TermLoader>, refreshMs: number): Terms {
  const each = Object.entries(sources).map(([kind, source]): ((tenant: string) => Matcher | Promise<Matcher>) => {
    if (typeof source !== 'function') {
      let fixed: Matcher | undefined;
      return () => (fixed ??= matcherOf(kind, source));
    }
    const loaded = new LRUCache<string, Matcher>({
      max: 1000,
      ttl: refreshMs,
      ignoreFetchAbort: true,
      async fetchMethod(tenant) {
        const list = termList.safeParse(await withinTime(LOAD_TIMEOUT_MS, (signal) => source({ tenant, signal })));
        if (list.error)
          throw new Error(`the ${kind} terms are not a list of values: ${describeIssues(list.error.issues)}`);
        return matcherOf(kind, list.data);
      },
    });
    return (tenant) => loaded.forceFetch(tenant);
  });
  return (tenant) => Promise.all(each.map((load) => load(tenant)));
}
