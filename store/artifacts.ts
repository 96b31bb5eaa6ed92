// Files, stored once for each tenant under their hash, and kept for as long as a session or an uploader holds them.

import { hash as hashOf } from 'node:crypto';
import { setImmediate as nextTask } from 'node:timers/promises';
import { type Artifact, artifact } from '../core/types/attachments.ts';
import { BridleError } from '../values/errors.ts';
import type { Database, TenantScope } from './database.ts';
import type { Projector } from './projections.ts';

/** `id` is a session's or, for a file that no message has taken yet, an uploader's, which starts with `UPLOADER_PREFIX`. */
export interface Holder {
  id: string;
  subjectId?: string;
}

export interface StoredArtifact extends Artifact {
  content: Buffer;
}

/** The hyphen keeps uploaders' ids apart from sessions' ids, which have none. */
export const UPLOADER_PREFIX = 'upload-';

const HOLDS = "tenant = $1 and kind = 'artifact_hold'";
const OF_HOLDER = `${HOLDS} and id > $2 || '/' and id < $2 || '0'`;

const artifactIn = ({ content }: { content: string }): Artifact => JSON.parse(content).artifact;

const holdOn = (held: Artifact, at: string) => JSON.stringify({ artifact: artifact.parse(held), at });

/** Files are stored in parts, as the embedded database would block the event loop for a second on a whole one. */
const PART_BYTES = 768 * 1024;
const partsIn = (bytes: number) => Array.from({ length: Math.ceil(bytes / PART_BYTES) || 1 }, (_, part) => part);

async function hold(
  scope: TenantScope,
  holder: Holder,
  artifact: Artifact,
  part?: number,
  content?: Buffer,
): Promise<boolean> {
  const [row] = await scope.query<{ held: boolean }>(
    'select bridle.hold_artifact($1, $2, $3, $4, $5, $6, $7) as held',
    [
      holder.id,
      holder.subjectId ?? null,
      artifact.hash,
      holdOn(artifact, new Date().toISOString()),
      part ?? null,
      content?.toString('base64') ?? null,
    ],
  );
  return row?.held === true;
}

/** What a session holds is exported and erased with it. Storing the same bytes again changes nothing. */
export async function putArtifact(
  scope: TenantScope,
  holder: Holder,
  { content, ...about }: Omit<StoredArtifact, 'hash' | 'bytes'>,
): Promise<Artifact> {
  const artifact = { ...about, hash: hashOf('sha256', content), bytes: content.length };
  for (const part of partsIn(content.length).reverse()) {
    const bytes = content.subarray(part * PART_BYTES, (part + 1) * PART_BYTES);
    if (!(await hold(scope, holder, artifact, part, bytes)))
      throw new BridleError('erased', `Session ${holder.id} has been erased`);
    await nextTask();
  }
  return artifact;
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
  const artifact = await findArtifact(scope, hash, [holderId]);
  if (!artifact) return undefined;
  const parts: Buffer[] = [];
  for (const part of partsIn(artifact.bytes)) {
    const [row] = await scope.query<{ content: string }>(
      "select content from bridle.operational_memory where tenant = $1 and kind = 'artifact' and id = $2",
      [`${hash}/${part}`],
    );
    if (!row) return undefined;
    parts.push(Buffer.from(row.content, 'base64'));
    await nextTask();
  }
  return { ...artifact, content: Buffer.concat(parts) };
}

/** Finds a file among those that these holders have or, with none named, among all of the tenant's. */
export async function findArtifact(
  scope: TenantScope,
  hash: string,
  holderIds?: string[],
): Promise<Artifact | undefined> {
  const [row] = await scope.query<{ content: string }>(
    `select content from bridle.operational_memory where ${HOLDS} and split_part(id, '/', 2) = $2
       and ($3::text[] is null or split_part(id, '/', 1) = any($3)) limit 1`,
    [hash, holderIds ?? null],
  );
  return row && artifactIn(row);
}

/** A session holds a message's files from the message's own commit. */
export const projectHolds: Projector = ({ ref, identity }, { type, data, at }) =>
  ((type === 'agent.message_received' && data.attachments) || []).map((file) => ({
    table: 'operational_memory',
    row: {
      kind: 'artifact_hold',
      id: `${ref.id}/${file.hash}`,
      subject_id: identity.subject?.id,
      content: holdOn(file, at),
    },
  }));

export async function releaseArtifacts(scope: TenantScope, holderId: string, hashes: string[]): Promise<void> {
  await scope.query('select bridle.release_artifacts($1, $2)', [hashes.map((hash) => `${holderId}/${hash}`)]);
}

export async function releaseSubjectUploads(scope: TenantScope, subjectId: string): Promise<void> {
  await scope.query(
    `select bridle.release_artifacts($1, array(select id from bridle.operational_memory where ${HOLDS} and subject_id = $2 and starts_with(id, $3)))`,
    [subjectId, UPLOADER_PREFIX],
  );
}

/** Each file that the subject's sessions or uploads hold, once, with one of its holders. */
export async function artifactsOfSubject(scope: TenantScope, subjectId: string, sessionIds: string[]) {
  const rows = await scope.query<{ holder: string; content: string }>(
    `select distinct on (split_part(id, '/', 2)) split_part(id, '/', 1) as holder, content from bridle.operational_memory
     where ${HOLDS} and (subject_id = $2 or split_part(id, '/', 1) = any($3))`,
    [subjectId, sessionIds],
  );
  return rows.map((row) => ({ holderId: row.holder, ...artifactIn(row) }));
}

/** Deletes the uploads that no message has taken since `cutoff`, in one tenant or in all. */
export async function expireUploads(database: Database, cutoff: Date, tenant?: string): Promise<void> {
  await database.query(
    `select bridle.release_artifacts(tenant, array_agg(id)) from (
       select tenant, id, content from bridle.operational_memory
       where kind = 'artifact_hold' and starts_with(id, $1) and ($3::text is null or tenant = $3) offset 0
     ) waiting where content::json->>'at' < $2 group by tenant order by tenant`,
    [UPLOADER_PREFIX, cutoff.toISOString(), tenant ?? null],
  );
}
