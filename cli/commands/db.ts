import { DEFAULT_TENANT } from '../../core/types/identity.ts';
import {
  createAdminKey,
  migrateServer,
  reviveSessions,
  withdrawSigningKey,
} from '../../workers/cluster/administration.ts';
import { rebuildOffline } from '../../workers/rebuild.ts';
import type { Output } from '../output.ts';
import { table } from '../views/layout.ts';
import { showNewKey } from './keys.ts';

export async function rebuild(output: Output): Promise<void> {
  const rows = await rebuildOffline(process.env);
  const cells = Object.entries(rows).map(([name, count]) => [name, count.toLocaleString('en-US')]);
  output.result({ rows }, table(['REBUILT', 'ROWS'], cells));
}

export async function migrate(output: Output): Promise<void> {
  const { from, to } = await migrateServer(process.env);
  const text =
    from === to ? `The schema is at version ${to} already.` : `Migrated the schema from version ${from} to ${to}.`;
  output.result({ from, to }, text);
}

export async function adminKey(
  output: Output,
  { tenant = DEFAULT_TENANT, ...asked }: { tenant?: string; actor: string; expiresIn?: string },
): Promise<void> {
  showNewKey(output, await createAdminKey(process.env, { ...asked, tenant }), asked.actor);
}

export async function revive(output: Output, { restored }: { restored: boolean }): Promise<void> {
  const sessions = await reviveSessions(process.env, { restored });
  const held = restored
    ? ' An effect that may have run since the backup waits for its reconcile, or for a person.'
    : '';
  output.result({ sessions }, `Open sessions: ${sessions}. Any running process now gives each its workflow.${held}`);
}

export async function withdrawKey(output: Output, fingerprint: string): Promise<void> {
  await withdrawSigningKey(process.env, fingerprint);
  output.result({ fingerprint }, 'Withdrawn. No approval that it signed will run, and no process starts with it.');
}
