import { randomBytes } from 'node:crypto';
import { must } from '../../../core/session/state.ts';
import type { TenantScope } from '../../../store/database.ts';
import { INSTALLATION } from '../../../store/knowledge.ts';
import { BridleError, keyReused } from '../../../values/errors.ts';
import { isPublished, publicEditionOf } from '../publishing.ts';
import type { DocumentContent, DocumentRecord } from '../schema.ts';
import { documentsCitedBy, PUBLIC_PLANE, refId } from '../schema.ts';
import { tenantVersions } from './versions.ts';

export function requireVersion(field: string, key: string, expected: number, actual = 0): void {
  if (expected === actual) return;
  const state = actual === 0 ? `there is no document ${key}` : `${key} is at version ${actual}, not ${expected}`;
  throw new BridleError('stale_version', `${field}: ${state}`, { version: actual });
}

/**
 * Adds the version that `revise` makes of the current one, and with it the public edition's. If another writer gets
 * there first, `revise` is asked again. A request that has already written gets that version back.
 */
export async function writeDocument(
  scope: TenantScope,
  key: string,
  request: { key: string; digest: string } | undefined,
  revise: (current: DocumentRecord | undefined) => Promise<DocumentContent>,
): Promise<DocumentRecord> {
  const { read } = tenantVersions(scope, null);
  const stored = async (version: number) => must((await read([{ key, version }]))[0], `version of ${key}`);
  for (;;) {
    // In this order, a twin request that commits in between is seen as a repeat and not as a rival.
    const [current] = await read([{ key }]);
    const earlier = request && (await versionWrittenBy(scope, request));
    if (earlier) return stored(earlier);

    const content = await revise(current);
    const version = (current?.version ?? 0) + 1;
    const touchesPublic = isPublished(content) || isPublished(current);
    const publicKey = current?.publicKey ?? (touchesPublic ? `doc_${randomBytes(12).toString('hex')}` : undefined);
    const added = await scope.query(
      `with own as (
         insert into bridle.knowledge (tenant, domain, key, version, content, request_key)
         values ($1, 'document', $2, $3, $4::text::json, $5) on conflict do nothing returning version
       ), edition as (
         insert into bridle.knowledge (tenant, domain, key, version, content)
         select $6, 'document', $7, version, $8::text::json from own where $8::text is not null
       )
       select version from own`,
      [
        key,
        version,
        JSON.stringify({ ...content, publicKey, requestDigest: request?.digest }),
        request?.key ?? null,
        INSTALLATION,
        publicKey ?? null,
        touchesPublic ? JSON.stringify(await editionOf(scope, content)) : null,
      ],
    );
    if (added.length > 0) return stored(version);
  }
}

async function versionWrittenBy(scope: TenantScope, request: { key: string; digest: string }) {
  const [row] = await scope.query<{ version: number; digest: string }>(
    "select version, content->>'requestDigest' as digest from bridle.knowledge where tenant = $1 and request_key = $2",
    [request.key],
  );
  if (row && row.digest !== request.digest) throw keyReused();
  return row?.version;
}

/** A profile is never linked to: the claim that cites it may name the entity. */
async function editionOf(scope: TenantScope, content: DocumentContent): Promise<DocumentContent> {
  const cited = await tenantVersions(scope, null).read(documentsCitedBy((content.publicVariant ?? content).claims));
  const open = cited.filter(({ plane }) => plane === PUBLIC_PLANE);
  const publicKeys = new Map(open.map((record) => [refId(record), record.publicKey]));
  return publicEditionOf(content, (ref) => publicKeys.get(refId(ref)));
}
