import { LRUCache } from 'lru-cache';
import type { KillSwitch } from '../core/types/resources.ts';
import type { ToolSpec } from '../core/types/tool.ts';
import { type Database, scopeTo } from './database.ts';
import { addVersion } from './knowledge.ts';

/** How long another process may go on running a read that was switched off. An effect always looks afresh. */
const READ_CACHE_MS = 1000;

/** Kill switches. Each change is a new version, so who switched what, and when, is kept. */
export function createSwitches(database: Database) {
  async function list(tenant: string): Promise<KillSwitch[]> {
    const rows = await scopeTo(database, tenant).query<{ content: KillSwitch }>(
      `select distinct on (key) content from bridle.knowledge where tenant = $1 and domain = 'switch'
       order by key, version desc`,
    );
    return rows.map(({ content }) => content);
  }
  const recent = new LRUCache<string, KillSwitch[]>({
    max: 1000,
    ttl: READ_CACHE_MS,
    fetchMethod: list,
    ignoreFetchAbort: true,
  });

  return {
    list,

    async set(tenant: string, change: KillSwitch): Promise<void> {
      await addVersion(scopeTo(database, tenant), 'switch', change.target, change);
      recent.delete(tenant);
    },

    isOff: async (tenant: string, wanted: KillSwitch['target']) =>
      (await list(tenant)).some(({ target, off }) => off && target === wanted),

    async on(
      tenant: string,
      { name, tier, recipients }: ToolSpec,
    ): Promise<{ disabled: boolean; autoApproveOff: boolean }> {
      const switches = (tier === 'read' ? await recent.fetch(tenant) : undefined) ?? (await list(tenant));
      const isOff = (wanted: string) => switches.some(({ target, off }) => off && target === wanted);
      const reachesOut = tier === 'egress' || recipients !== null;
      return {
        disabled: isOff(`tool:${name}`) || (reachesOut && isOff('egress')),
        autoApproveOff: isOff('auto_approval'),
      };
    },
  };
}
