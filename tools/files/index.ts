import { resolve } from 'node:path';
import { z } from 'zod';
import type { Tool } from '../../core/types/tool.ts';
import { parseOptions } from '../../values/options.ts';
import { member, memberTool } from '../toolkit.ts';
import { folderOperations } from './folder.ts';
import { filePath, folderPath } from './paths.ts';

const fileOptions = z.strictObject({
  root: z
    .string()
    .min(1)
    .transform((root) => resolve(root)),
  /** Who gets a folder of their own under the root. Without it, only the default tenant has files. */
  scope: z.enum(['tenant', 'subject', 'shared']).optional(),
  maxBytes: z.int().min(1).max(2_000_000).default(1_000_000),
  list: member,
  read: member,
  write: member,
  overwrite: member,
  delete: member,
});

export type FileToolsOptions = z.input<typeof fileOptions>;

/** Tools to list, read, create, overwrite and delete files under one folder. */
export function fileTools(options: FileToolsOptions): Tool[] {
  const settings = parseOptions('fileTools', fileOptions, options);
  const { maxBytes } = settings;
  const folder = folderOperations(settings);
  const text = z.string().refine((value) => Buffer.byteLength(value) <= maxBytes, `may be at most ${maxBytes} bytes`);
  const version = z.string().describe('The version that reading the file gave');
  const { dryRun, snapshot, change: run, readBack, reconcile, undo } = folder;
  const byProposal = { tier: 'irreversible', dryRun, snapshot, run, reconcile, undo } as const;

  const tools = [
    ...memberTool(settings.list, {
      name: 'list_files',
      description: 'List the files and folders in a folder',
      tier: 'read',
      input: z.strictObject({
        path: folderPath.default('').describe('Leave it out for the top folder'),
        after: z.string().default('').describe("The 'next' of an earlier page"),
      }),
      run: folder.list,
    }),
    ...memberTool(settings.read, {
      name: 'read_file',
      description: 'Read a text file',
      tier: 'read',
      input: z.strictObject({
        path: filePath,
        encoding: z.enum(['utf-8', 'utf-16le', 'utf-16be', 'windows-1252']).default('utf-8'),
      }),
      run: folder.read,
    }),
    ...memberTool(settings.write, {
      name: 'write_file',
      description: 'Create a new text file, and any folders that it needs. It never replaces a file',
      tier: 'write',
      idempotent: true,
      input: z.strictObject({ path: filePath, text }),
      run: folder.create,
      readBack,
    }),
    ...memberTool(settings.overwrite, {
      name: 'overwrite_file',
      description: 'Replace the whole content of a file that you have read',
      input: z.strictObject({ path: filePath, version, text }),
      ...byProposal,
    }),
    ...memberTool(settings.delete, {
      name: 'delete_file',
      description: 'Delete a file that you have read',
      input: z.strictObject({ path: filePath, version }),
      ...byProposal,
    }),
  ];
  return tools.map((tool) => (tool.spec.tier === 'read' ? tool : { ...tool, writesUnder: settings.root }));
}
