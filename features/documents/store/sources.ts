import { sessionSource } from '../../../core/rules/session-document.ts';
import type { Source, SourcedClaim } from '../../../core/types/documents.ts';
import type { TenantScope } from '../../../store/database.ts';
import { type Journal, LATEST } from '../../../store/journal.ts';
import { BridleError } from '../../../values/errors.ts';
import type { NewSource } from '../requests.ts';
import { refId } from '../schema.ts';
import { tenantVersions } from './versions.ts';

/** Makes sure that each source exists in the tenant, and completes those that point into a session. */
export async function resolveSources(
  scope: TenantScope,
  journal: Journal,
  field: string,
  claims: { text: string; sources: NewSource[] }[],
): Promise<SourcedClaim[]> {
  const refs = claims.flatMap(({ sources }) => sources.filter((source) => source.type === 'document'));
  const existing = new Set((await tenantVersions(scope, null).existing(refs)).map(refId));

  async function resolve(source: NewSource, path: string): Promise<Source> {
    const missing = (what: string) => new BridleError('invalid_request', `${path}: there is no ${what}`);
    if (source.type === 'document' && !existing.has(refId(source))) {
      throw missing(`version ${source.version} of a document ${source.key}`);
    }
    if (source.type !== 'session') return source;
    const { sessionId: id, label } = source;
    const item = await journal
      .withSession({ tenant: scope.tenant, id }, LATEST, ({ evidence }) => evidence.get(label))
      .catch((error) => {
        throw error instanceof BridleError && error.code === 'not_found' ? missing(`session ${id}`) : error;
      });
    if (!item) throw missing(`evidence ${label} in session ${id}`);
    return sessionSource(id, item);
  }

  const resolved: SourcedClaim[] = [];
  for (const [index, claim] of claims.entries()) {
    const sources: Source[] = [];
    for (const source of claim.sources)
      sources.push(await resolve(source, `${field}[${index}].sources[${sources.length}]`));
    resolved.push({ text: claim.text, sources });
  }
  return resolved;
}
