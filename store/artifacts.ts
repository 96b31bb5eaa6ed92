// Files, stored once for each tenant under their hash, and kept for as long as a session or an uploader holds them.
import { hash as hashOf } from 'node:crypto';
import { BridleError } from '../core/errors.ts';
import type { Artifact } from '../core/inputs/artifact.ts';
import type { TenantScope } from './database.ts';

/** `id` is a session's or, for a file that no message has taken yet, an `uploaderId`. */
export interface Holder {
  id: string;
  subjectId?: string;
}

export interface StoredArtifact extends Artifact {
  content: Buffer;
}

const HOLDS = "tenant = $1 and kind = 'artifact_hold'";
const OF_HOLDER = `${HOLDS} and id > $2 || '/' and id < $2 || '0'`;

const artifactIn = ({ content }: { content: string }): Artifact => JSON.parse(content).artifact;

async function hold(scope: TenantScope, holder: Holder, artifact: Artifact, content?: Buffer): Promise<boolean> {
  const [row] = await scope.query<{ held: boolean }>('select bridle.hold_artifact($1, $2, $3, $4, $5, $6) as held', [
    holder.id,
    holder.subjectId ?? null,
    artifact.hash,
    JSON.stringify({ artifact, at: new Date().toISOString() }),
    content?.toString('base64') ?? null,
  ]);
  return row?.held === true;
}

/** What a session holds is exported and erased with it. Storing the same bytes again changes nothing. */
export async function putArtifact(
  scope: TenantScope,
  holder: Holder,
  { content, ...about }: Omit<StoredArtifact, 'hash' | 'bytes'>,
): Promise<Artifact> {
  const artifact = { ...about, hash: hashOf('sha256', content), bytes: content.length };
  if (await hold(scope, holder, artifact, content)) return artifact;
  throw new BridleError('erased', `Session ${holder.id} has been erased`);
}

/** Adds a holder to a stored artifact. False if its bytes, or the holder, have been erased. */
export const holdArtifact = (scope: TenantScope, holder: Holder, artifact: Artifact) => hold(scope, holder, artifact);

export async function listArtifacts(scope: TenantScope, holderId: string): Promise<Artifact[]> {
  const sql = `select content from bridle.operational_memory where ${OF_HOLDER} order by id`;
  return (await scope.query<{ content: string }>(sql, [holderId])).map(artifactIn);
}

/** Undefined unless that holder has it. */
export async function readArtifact(
  scope: TenantScope,
  holderId: string,
  hash: string,
): Promise<StoredArtifact | undefined> {
  const [row] = await scope.query<{ content: string; base64: string }>(
    `select content, (
       select content from bridle.operational_memory where tenant = $1 and kind = 'artifact' and id = $3
     ) as base64 from bridle.operational_memory where ${HOLDS} and id = $2 || '/' || $3`,
    [holderId, hash],
  );
  return row && { ...artifactIn(row), content: Buffer.from(row.base64, 'base64') };
}
