// The free space that the embedded servers need.
import fs from 'node:fs';
import { dirname } from 'node:path';
import { BridleError } from '../values/errors.ts';

/** PostgreSQL's log grows by files of 16 MB, and a new home takes about 30. */
export const ROOM_MB = 64;

export async function hasRoom(folder: string): Promise<boolean> {
  const { bavail, bsize } = await fs.promises.statfs(fs.existsSync(folder) ? folder : dirname(folder));
  return bavail * bsize >= ROOM_MB * 2 ** 20;
}

export async function requireRoom(folder: string): Promise<void> {
  if (await hasRoom(folder)) return;
  const problem = `The disk of ${folder} has under ${ROOM_MB} MB free. Make room, or set BRIDLE_HOME to a folder on another.`;
  throw new BridleError('setup_failed', problem);
}
