// A session's record exactly as it is stored, past every cache, for those who check it.

import type { RecordedEvent } from '../core/events/recorded.ts';
import { fingerprintOf } from '../core/events/signatures.ts';
import type { Manifest } from '../core/session/manifest.ts';
import type { SigningKey } from '../resources/bundle.ts';
import { isJsonObject } from '../values/json.ts';
import type { TenantScope } from './database.ts';
import { readEventRows } from './event-log.ts';
import { INSTALLATION } from './knowledge.ts';

export async function readRecordedEvents(scope: TenantScope, sessionId: string): Promise<RecordedEvent[]> {
  const rows = await readEventRows(scope, sessionId, 0, null);
  return rows.map(({ seq, type, at, source, version, codes, content, salt, commitment, hash, signature }) => ({
    seq,
    type,
    at: at.toISOString(),
    source,
    version,
    codes,
    ...(content !== null && { body: bodyIn(content), salt: salt ?? '' }),
    commitment,
    hash,
    ...(signature !== null && { signature }),
  }));
}

/** Content that is not a JSON object is read as empty, and so fails its commitment like any other change. */
function bodyIn(content: string): NonNullable<RecordedEvent['body']> {
  try {
    const body = JSON.parse(content);
    return isJsonObject(body) ? body : {};
  } catch {
    return {};
  }
}

/** The highest `seq` that the index of sessions, or an archived history, knows of. 0 if there is no such session. */
export async function knownSeqOf(scope: TenantScope, sessionId: string): Promise<number> {
  const [row] = await scope.query<{ seq: number | null }>(
    `select greatest(
       (select seq from bridle.sessions where tenant = $1 and id = $2),
       (select max(split_part(id, '/', 2)::integer) from bridle.operational_memory
        where tenant = $1 and kind = 'history' and id > $2 || '/' and id < $2 || '0')
     ) as seq`,
    [sessionId],
  );
  return row?.seq ?? 0;
}

/** The size of the bodies and the archived histories of these sessions. */
export async function storedBytesOf(scope: TenantScope, sessionIds: string[]): Promise<number> {
  const [row] = await scope.query<{ bytes: number | null }>(
    `select sum(bytes)::float8 as bytes from unnest($2::text[]) as session, lateral (
       select sum(octet_length(content)) as bytes from bridle.operational_memory
       where tenant = $1 and kind in ('body', 'history') and id > session || '/' and id < session || '0'
     ) stored`,
    [sessionIds],
  );
  return row?.bytes ?? 0;
}

/** What the events of a session refer to. */
export async function readReferences(
  scope: TenantScope,
  wanted: Record<'manifest' | 'public_key' | 'document', string[]>,
) {
  const rows = await scope.query<{ domain: string; key: string; content: unknown }>(
    `select domain, key, content from bridle.knowledge
     where tenant = $1 and (domain = 'manifest' and key = any($2) or domain = 'document' and key = any($3))
       or tenant = $4 and domain = 'public_key' and key = any($5)
     order by version`,
    [wanted.manifest, wanted.document, INSTALLATION, wanted.public_key],
  );
  const of = <Content>(wantedDomain: string) =>
    new Map(rows.filter(({ domain }) => domain === wantedDomain).map(({ key, content }) => [key, content as Content]));
  return {
    manifests: of<Manifest>('manifest'),
    publicKeys: of<string>('public_key'),
    documents: of<unknown>('document'),
  };
}

/** Every key that the installation has signed with, oldest first. */
export async function listSigningKeys(installation: TenantScope): Promise<SigningKey[]> {
  const rows = await installation.query<{ id: string; pem: string; since: Date; withdrawn: Date | null }>(
    `select key as id, content as pem, created_at as since,
       (select created_at from bridle.knowledge where tenant = $1 and domain = 'withdrawn_key' and key = k.key) as withdrawn
     from bridle.knowledge k where tenant = $1 and domain = 'public_key' order by created_at`,
  );
  return rows.map(({ id, pem, since, withdrawn }) => ({
    id,
    fingerprint: fingerprintOf(pem),
    pem,
    since: since.toISOString(),
    withdrawnAt: withdrawn?.toISOString() ?? null,
  }));
}
