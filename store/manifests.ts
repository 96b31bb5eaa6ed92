import { LRUCache } from 'lru-cache';
import type { Draft } from '../core/events/index.ts';
import { policyOf } from '../core/rules/build-manifest.ts';
import type { Manifest } from '../core/session/manifest.ts';
import type { Manifests } from '../core/session/rulebook.ts';
import { must } from '../core/session/state.ts';
import type { PolicyVersion } from '../core/types/resources.ts';
import { type Database, scopeTo } from './database.ts';
import { getKnowledge, putKnowledge } from './knowledge.ts';

export function createManifests(database: Database) {
  const stored = new LRUCache<string, Manifest>({ max: 500 });

  return {
    async save(tenant: string, manifest: Manifest): Promise<void> {
      const key = `${tenant}/${manifest.id}`;
      if (stored.get(key)) return;
      await putKnowledge(scopeTo(database, tenant), 'policy', manifest.policyVersion, policyOf(manifest));
      await putKnowledge(scopeTo(database, tenant), 'manifest', manifest.id, manifest);
      stored.set(key, manifest);
    },

    /** Every set of rules that one of the tenant's sessions has run under, newest first. */
    async policies(tenant: string): Promise<PolicyVersion[]> {
      const rows = await scopeTo(database, tenant).query<Omit<PolicyVersion, 'since'> & { since: Date }>(
        `select key as version, created_at as since, content as rules from bridle.knowledge
         where tenant = $1 and domain = 'policy' order by created_at desc`,
      );
      return rows.map((row) => ({ ...row, since: row.since.toISOString() }));
    },

    /** Loads the manifests that these events name, for the fold. */
    async namedIn(tenant: string, events: readonly Draft[]): Promise<Manifests> {
      const found = new Map<string, Manifest | undefined>();
      for (const { type, data } of events) {
        if (type !== 'agent.context_primed' && type !== 'agent.call_received' && type !== 'openclaw.undo_requested')
          continue;
        const key = `${tenant}/${data.manifestId}`;
        const manifest =
          stored.get(key) ?? (await getKnowledge<Manifest>(scopeTo(database, tenant), 'manifest', data.manifestId));
        stored.set(key, manifest);
        found.set(data.manifestId, manifest);
      }
      return (id) => must(found.get(id), `manifest ${id}`);
    },
  };
}

export type ManifestStore = ReturnType<typeof createManifests>;
