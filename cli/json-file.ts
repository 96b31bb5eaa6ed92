import { readFile, writeFile } from 'node:fs/promises';
import type { AuditBundle } from '../resources/bundle.ts';
import { decode } from '../values/decode.ts';
import { messageOf } from '../values/text.ts';
import { CliError } from './failure.ts';
import { escapeUnprintable } from './text.ts';

/** Only its owner can read the file, as it holds tenant text. Invisible characters are written as escapes. */
export async function writeExport(file: string, value: unknown): Promise<void> {
  await writeFile(file, `${escapeUnprintable(JSON.stringify(value, null, 2))}\n`, { mode: 0o600 }).catch((error) => {
    throw new CliError('invalid_request', `--out: cannot write ${file}: ${messageOf(error)}`);
  });
}

export async function readBundle(file: string): Promise<AuditBundle> {
  // Its schemas take longer to load than most exports take to write.
  const { parseBundle } = await import('../audit/bundle-file.ts');
  try {
    return parseBundle(decode(await readFile(file)));
  } catch (error) {
    throw new CliError('invalid_request', `Cannot read ${file}. ${messageOf(error)}.`);
  }
}
