import { unlink } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';
import type { Reconciled, ToolContext } from '../../core/types/tool.ts';
import { ToolRefusal } from '../../core/types/tool.ts';
import { clip } from '../../values/text.ts';
import { decodeText } from '../toolkit.ts';
import { type Content, createFile, listFolder, readContent, replaceFile, versionOf } from './disk.ts';
import { type Area, locate, statIfThere } from './paths.ts';

/** Replaces one version of a file with `text` or, without it, with nothing. */
export interface Change {
  path: string;
  version: string;
  text?: string;
}

/** A file's earlier content. It is in base64, because recording it as text would replace its control characters. */
interface Snapshot {
  base64: string;
  mode?: number;
}

const PREVIEW_CHARS = 4000;

let lastChange: Promise<unknown> = Promise.resolve();

/** Runs one change at a time, so that two sessions of this process cannot both replace the same version. */
function alone<T>(work: () => Promise<T>): Promise<T> {
  const result = lastChange.then(work, work);
  lastChange = result;
  return result;
}

/** What the file tools do. No error names a place on disk. */
export function folderOperations(area: Area & { maxBytes: number }) {
  const read = (location: string) => readContent(location, area.maxBytes);

  async function at<T>(path: string, context: ToolContext, work: (location: string) => Promise<T>): Promise<T> {
    try {
      return await work(await locate(area, path, context));
    } catch (error) {
      const { errno, code } = error as NodeJS.ErrnoException;
      if (code === undefined) throw error;
      throw new ToolRefusal(`"${path}": ${getSystemErrorMap().get(errno ?? 0)?.[1] ?? code}.`);
    }
  }

  async function existing(location: string, path: string): Promise<Content> {
    const content = await read(location);
    if (!content) throw new ToolRefusal(`There is no file "${path}".`);
    return content;
  }

  async function atVersion(location: string, { path, version }: Change): Promise<Content> {
    const content = await existing(location, path);
    if (versionOf(content.bytes) !== version) throw new ToolRefusal(`"${path}" is not at that version. Read it again.`);
    return content;
  }

  async function holds(location: string, text: string | undefined): Promise<boolean> {
    const content = await read(location);
    return text === undefined ? !content : content?.bytes.equals(Buffer.from(text)) === true;
  }

  function outcomeOf(path: string, text: string | undefined) {
    if (text === undefined) return { path, deleted: true };
    const bytes = Buffer.from(text);
    return { path, bytes: bytes.length, version: versionOf(bytes) };
  }

  return {
    list: ({ path, after }: { path: string; after: string }, context: ToolContext) =>
      at(path, context, async (location) =>
        // A session's own folder is made by its first write.
        path === '' && !(await statIfThere(location)) ? { entries: [] } : listFolder(location, after),
      ),

    read: ({ path, encoding }: { path: string; encoding: string }, context: ToolContext) =>
      at(path, context, async (location) => {
        const { bytes } = await existing(location, path);
        const version = versionOf(bytes);
        const text = decodeText(bytes, encoding);
        if (text !== null) return { path, version, text };
        throw new ToolRefusal(
          `"${path}" (version ${version}) is not ${encoding} text. If it is text, give its encoding.`,
        );
      }),

    create: ({ path, text }: { path: string; text: string }, context: ToolContext) =>
      at(path, context, async (location) => {
        if (!(await statIfThere(location))) await createFile(location, { bytes: Buffer.from(text) });
        else if (!(await holds(location, text))) {
          throw new ToolRefusal(
            `"${path}" already has other content. Choose another path, or propose to overwrite it.`,
          );
        }
        return outcomeOf(path, text);
      }),

    readBack: ({ path, text }: Omit<Change, 'version'>, _result: unknown, context: ToolContext) =>
      at(path, context, (location) => holds(location, text)),

    dryRun: (change: Change, context: ToolContext) =>
      at(change.path, context, async (location) => {
        const { bytes } = await atVersion(location, change);
        const text = decodeText(bytes, 'utf-8');
        const action =
          change.text === undefined ? 'Deletes' : `Puts ${Buffer.byteLength(change.text)} bytes in place of`;
        const now = text === null ? 'It is not UTF-8 text.' : `It now reads:\n\n${clip(text, PREVIEW_CHARS)}`;
        return `${action} "${change.path}" (${bytes.length} bytes). ${now}`;
      }),

    snapshot: (change: Change, context: ToolContext) =>
      at(change.path, context, async (location): Promise<Snapshot> => {
        const { bytes, mode } = await atVersion(location, change);
        return { base64: bytes.toString('base64'), mode };
      }),

    change: (change: Change, context: ToolContext) =>
      at(change.path, context, (location) =>
        alone(async () => {
          const { path, text } = change;
          const { mode } = await atVersion(location, change);
          await (text === undefined ? unlink(location) : replaceFile(location, { bytes: Buffer.from(text), mode }));
          return outcomeOf(path, text);
        }),
      ),

    reconcile: (change: Change, context: ToolContext) =>
      at(change.path, context, async (location): Promise<Reconciled> => {
        if (await holds(location, change.text)) return { happened: true, result: outcomeOf(change.path, change.text) };
        await atVersion(location, change);
        return { happened: false };
      }),

    undo: ({ path, text }: Change, { snapshot }: { snapshot: unknown }, context: ToolContext) =>
      at(path, context, (location) =>
        alone(async () => {
          if (!(await holds(location, text)))
            throw new ToolRefusal(`"${path}" has changed since, so it was left as it is.`);
          const { base64, mode } = snapshot as Snapshot;
          await (text === undefined ? createFile : replaceFile)(location, {
            bytes: Buffer.from(base64, 'base64'),
            mode,
          });
          return { path, restored: true };
        }),
      ),
  };
}
