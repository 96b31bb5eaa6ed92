// Nothing that this imports may reach a database, Temporal, the network or a tool.
import { createPublicKey } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { type Verification, verifyBundle } from '../../audit/verify.ts';
import { fingerprintOf, pemOf } from '../../core/events/signatures.ts';
import { CliError, EXIT, type ExitCode } from '../failure.ts';
import { readBundle } from '../json-file.ts';
import type { Output } from '../output.ts';
import { green, oneLine, paragraphs, red, type Text, yellow } from '../text.ts';
import { checklist } from '../views/checklist.ts';
import { differenceView } from '../views/replay.ts';

const VERDICTS: Record<Verification['verdict'], Text> = {
  verified: green('The record is verified: it is unaltered, and replays as identical.'),
  intact: yellow('The record is intact, but only partly replayable.'),
  failed: red('The record does not verify.'),
};

/** Anyone who alters a bundle can sign it again with their own key, so a record is vouched for only with `--key`. */
const UNVOUCHED = yellow(
  'The file agrees with itself, but a forgery would too. To verify the record, give --key the fingerprint from `bridle audit keys`.',
);

async function expectedFingerprint(key: string): Promise<string> {
  if (/^[0-9a-f]{64}$/i.test(key)) return key.toLowerCase();
  try {
    return fingerprintOf(pemOf(createPublicKey(await readFile(key))));
  } catch {
    throw new CliError('usage', `--key: ${key} is neither a fingerprint of 64 hex digits nor a PEM file of a key.`);
  }
}

export async function verify(output: Output, file: string, { key = [] }: { key?: string[] }): Promise<ExitCode> {
  const expected = await Promise.all(key.map(expectedFingerprint));
  const found = await verifyBundle(await readBundle(file), expected);
  output.result(
    found,
    paragraphs(
      oneLine(`Session ${found.sessionId} of the tenant ${found.tenant}`),
      checklist(found.checks.map((check) => ({ ...check, detail: oneLine(check.detail) }))),
      ...found.diff.map(differenceView),
      found.ok && expected.length === 0 ? UNVOUCHED : VERDICTS[found.verdict],
    ),
  );
  return found.ok ? EXIT.ok : EXIT.failed;
}
