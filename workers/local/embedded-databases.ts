// The embedded databases that users' code has open. A config that is reloaded opens its own again, and two PGlites in
// one folder would corrupt it.
import { resolve } from 'node:path';
import type { Database } from '../../store/database.ts';
import { openEmbedded } from '../../store/embedded.ts';

const open = new Map<string, { database: Promise<Database>; users: Set<object> }>();

/** All who open one folder share its database, which closes when the last of them has closed it. */
export async function shareEmbedded(folder: string): Promise<Database> {
  const path = resolve(folder);
  const shared = open.get(path) ?? { database: openEmbedded(path), users: new Set() };
  const user = {};
  shared.users.add(user);
  open.set(path, shared);
  const database = await shared.database.catch((error) => {
    open.delete(path);
    throw error;
  });
  return {
    ...database,
    async close() {
      if (!shared.users.delete(user) || shared.users.size > 0) return;
      open.delete(path);
      await database.close();
    },
  };
}
