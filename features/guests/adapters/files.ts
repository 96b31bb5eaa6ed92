// A snapshot of some of a workspace's files.
import { lstat, readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { z } from 'zod';
import type { Json } from '../../../values/json.ts';
import { LIMITS } from '../../../values/limits.ts';
import { GuestError, type GuestSetup } from '../contract.ts';
import type { Workspace } from './workspace.ts';

const snapshotShape = z.object({ files: z.record(z.string(), z.base64()) });

const unusable = (why: string) => new GuestError('unusable', `Its snapshot ${why}.`);

/** `test` would go on from its last match if the pattern has the `g` flag. */
const matches = (name: string, pattern: RegExp) => name.search(pattern) >= 0;

/** The regular files whose paths match `kept`, each compressed. */
export async function snapshotFiles(workspace: Workspace, kept: RegExp, { bridge, model }: GuestSetup): Promise<Json> {
  const files: Record<string, string> = {};
  let room = LIMITS.guestFileBytes;
  async function visit(folder: string, prefix: string): Promise<void> {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const name = prefix + entry.name;
      // A link is neither, so none is followed.
      if (entry.isDirectory()) await visit(workspace.pathOf(name), `${name}/`);
      if (!entry.isFile() || !matches(name, kept)) continue;
      const path = workspace.pathOf(name);
      room -= (await lstat(path)).size;
      if (room < 0) throw unusable(`would hold more than ${LIMITS.guestFileBytes} bytes of files`);
      const content = await readFile(path);
      if (content.includes(bridge.token) || content.includes(model.token))
        throw unusable(`would hold a token, in ${name}`);
      files[name] = (await promisify(gzip)(content)).toString('base64');
    }
  }
  await visit(workspace.folder, '');
  return { files };
}

/** Writes only inside the workspace, and only what `snapshotFiles` could have taken. */
export async function restoreFiles(workspace: Workspace, kept: RegExp, snapshot: Json | null): Promise<void> {
  const { data } = snapshotShape.safeParse(snapshot ?? { files: {} });
  if (!data) throw unusable('is not one of files');
  let room = LIMITS.guestFileBytes;
  for (const [name, packed] of Object.entries(data.files)) {
    if (!matches(name, kept) || name.split('/').includes('..')) throw unusable(`may not hold "${name}"`);
    const content = await promisify(gunzip)(Buffer.from(packed, 'base64'), { maxOutputLength: room }).catch(() => {
      throw unusable(`is damaged, or holds more than ${LIMITS.guestFileBytes} bytes of files`);
    });
    room -= content.length;
    await workspace.write(name, content);
  }
}
