import { LRUCache } from 'lru-cache';
import type { Draft } from '../core/events.ts';
import type { Manifests } from '../core/fold/index.ts';
import type { Manifest } from '../core/manifest.ts';
import { must } from '../core/state.ts';
import { type Database, scopeTo } from './database.ts';
import { getKnowledge, putKnowledge } from './knowledge.ts';

export function createManifests(database: Database) {
  const stored = new LRUCache<string, Manifest>({ max: 500 });

  return {
    async save(tenant: string, manifest: Manifest): Promise<void> {
      const key = `${tenant}/${manifest.id}`;
      if (stored.get(key)) return;
      await putKnowledge(scopeTo(database, tenant), 'manifest', manifest.id, manifest);
      stored.set(key, manifest);
    },

    /** Loads the manifests that these events name, for the fold. */
    async namedIn(tenant: string, events: readonly Draft[]): Promise<Manifests> {
      const found = new Map<string, Manifest | undefined>();
      for (const { type, data } of events) {
        if (type !== 'agent.context_primed') continue;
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
