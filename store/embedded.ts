import fs from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { type Extension, PGlite } from '@electric-sql/pglite';
import { type Database, DatabaseConnectionError, DISK_FULL } from './database.ts';
import { hasRoom, ROOM_MB, requireRoom } from './disk.ts';
import { oneAtATime } from './queue.ts';

/**
 * Syncing takes three things. PGlite's own parameters turn it off with `-F`; its runtime ignores `fdatasync`, which
 * the log would use; and its `fsync` calls a hook that the Node.js file system does not fill in.
 */
const startParams = [
  ...PGlite.defaultStartParams.filter((param) => param !== '-F'),
  ...['-c', 'wal_sync_method=fsync'],
  // No background process writes checkpoints, so this is what bounds the recovery after a crash.
  ...['-c', 'max_wal_size=128MB'],
];

interface Runtime {
  NODEFS: { stream_ops: { fsync?(stream: { nfd?: number }): void } };
}

function fillInFsync({ NODEFS }: Runtime): void {
  NODEFS.stream_ops.fsync = ({ nfd }) => {
    if (nfd !== undefined) fs.fsyncSync(nfd);
  };
}

const syncToDisk: Extension = {
  name: 'sync-to-disk',
  setup: async (_, options) => ({ emscriptenOpts: { ...options, preRun: [...(options.preRun ?? []), fillInFsync] } }),
};

/** Opens, or creates, a PGlite database in `folder`. The caller makes sure that no other process has it open. */
export async function openPglite(folder: string): Promise<PGlite> {
  if (!fs.existsSync(folder)) {
    await requireRoom(folder);
    // Built aside, so that a process killed during the first start leaves no half-made database behind.
    const draft = `${folder}.new`;
    await rm(draft, { recursive: true, force: true });
    const empty = createRequire(import.meta.url).resolve('#empty-database');
    const loadDataDir = await fs.openAsBlob(empty, { type: 'application/gzip' });
    await (await PGlite.create(draft, { loadDataDir })).close();
    await rename(draft, folder);
  }
  await requireRoom(folder);
  return PGlite.create(folder, { startParams, extensions: { syncToDisk } });
}

const ANALYZE_EVERY_MS = 60_000;

/** PGlite has no autovacuum, so nothing else gives the planner statistics on a table that has doubled. */
const ANALYZE_GROWN_TABLES = `do $$ declare grown regclass; begin
  for grown in select oid from pg_class where relkind = 'r' and pg_relation_size(oid) / 8192 > 2 * relpages + 100 loop
    execute format('analyze %s', grown);
  end loop;
end $$`;

/** These errors would end a PostgreSQL process. PGlite keeps running, and its next statement never returns. */
const isFatal = (error: unknown) =>
  ['PANIC', 'FATAL'].includes(Object(error).severity) || Object(error).name === 'RuntimeError';

export async function openEmbedded(folder: string): Promise<Database> {
  let pglite: PGlite | undefined = await openPglite(folder);
  let closed = false;
  // PGlite's own queue would run the statements that wait behind a fatal one.
  const inTurn = oneAtATime();
  const alone = oneAtATime();
  const reopen = () => openPglite(folder).catch((error) => Promise.reject(new DatabaseConnectionError(error)));

  /** After a fatal error the instance is dropped. The next statement reopens it, which recovers as after a crash. */
  const use = <Result>(work: (open: PGlite) => Promise<Result>) =>
    inTurn(async () => {
      if (closed) throw new Error('The embedded database is closed');
      const open = pglite ?? (await reopen());
      pglite = open;
      return work(open).catch((error) => {
        if (isFatal(error)) pglite = undefined;
        throw !pglite || error.code === DISK_FULL ? new DatabaseConnectionError(error) : error;
      });
    });

  // A failure costs only speed, and the next round tries again.
  const analyze = () => use((open) => open.exec(ANALYZE_GROWN_TABLES)).catch(() => {});
  const analyzing = setInterval(analyze, ANALYZE_EVERY_MS).unref();
  return {
    query: <Row>(sql: string, params?: unknown[]) => use(async (open) => (await open.query<Row>(sql, params)).rows),
    async script(sql) {
      await use((open) => open.exec(sql));
    },
    // This process is the only writer, and it tells its own watchers.
    async listen() {},
    exclusively: (_, work) => alone(work),
    writeProblem: async () => ((await hasRoom(folder)) ? undefined : `The disk has under ${ROOM_MB} MB free`),
    close() {
      clearInterval(analyzing);
      return inTurn(async () => {
        const open = closed ? undefined : pglite;
        closed = true;
        // Closing writes a checkpoint. Without one, the next start recovers from the log.
        if (open && (await hasRoom(folder).catch(() => true))) await open.close();
      });
    },
  };
}
