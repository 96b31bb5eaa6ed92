// What may be written, and what of it the public sees.

import { DOCUMENT_LIMITS, type Source, type SourcedClaim } from '../../core/types/documents.ts';
import { BridleError } from '../../values/errors.ts';
import type { DocumentContent, DocumentRecord } from './schema.ts';
import { type DocumentRef, PUBLIC_PLANE } from './schema.ts';

export function isPublished(content: DocumentContent | undefined): boolean {
  return content?.plane === PUBLIC_PLANE || content?.publicVariant !== undefined;
}

const invalid = (message: string) => new BridleError('invalid_request', message);

/** Refuses a version that is not well formed, or that changes what is published without the right to. */
export function checkVersion(next: DocumentContent, current: DocumentRecord | undefined, mayPublish: boolean): void {
  const { kind, about, plane, claims, publicVariant } = next;
  if (!mayPublish && (isPublished(next) || isPublished(current))) {
    throw new BridleError('forbidden', 'Only an admin publishes a document, or changes one that is published');
  }
  if ((kind === 'document') !== (about === null)) {
    throw invalid('about: an entity profile names its entity, an aggregate its metric, and a plain document nothing');
  }
  if (kind === 'entity_profile' && plane === PUBLIC_PLANE) {
    throw invalid('plane: an entity profile is published only as its anonymized publicVariant');
  }
  checkSize('claims', claims);
  if (!publicVariant) return;
  if (kind !== 'entity_profile') throw invalid('publicVariant: only an entity profile has one');
  checkSize('publicVariant.claims', publicVariant.claims);
  const shown = publicVariant.claims.flatMap(({ text, sources }) => [
    text,
    ...sources.filter(isPublicUri).map(({ uri }) => uri),
  ]);
  if ([publicVariant.title, ...shown].some((text) => wordsOf(text).includes(wordsOf(about ?? '')))) {
    throw invalid('publicVariant: it names the entity, so it is not anonymized');
  }
}

function wordsOf(text: string): string {
  const folded = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return ` ${folded} `.replace(/[^\p{L}\p{N}]+/gu, ' ');
}

function checkSize(field: string, claims: SourcedClaim[]): void {
  const { chars, sources } = DOCUMENT_LIMITS;
  if (claims.reduce((sum, { text }) => sum + text.length, 0) > chars) {
    throw invalid(`${field}: together they may have at most ${chars} characters`);
  }
  if (claims.flatMap((claim) => claim.sources).length > sources) {
    throw invalid(`${field}: together they may have at most ${sources} sources`);
  }
}

function isPublicUri(source: Source): source is Extract<Source, { type: 'uri' }> {
  return source.type === 'uri' && source.plane === PUBLIC_PLANE;
}

/** Hides every earlier version of a public edition, as no reader has this plane. */
const WITHDRAWN: DocumentContent = { kind: 'document', plane: 'bridle:withdrawn', title: '', about: null, claims: [] };

/**
 * The copy that the public catalog reads. It is built up from what may be shown, so it holds no tenant, key, author,
 * session or unpublished source. `publicKeyOf` answers only for a version in the public plane.
 */
export function publicEditionOf(
  content: DocumentContent,
  publicKeyOf: (ref: DocumentRef) => string | undefined,
): DocumentContent {
  if (!isPublished(content)) return WITHDRAWN;
  const { title, claims } = content.publicVariant ?? content;
  const publicSource = (source: Source): Source[] => {
    if (source.type !== 'document') return isPublicUri(source) ? [source] : [];
    const key = publicKeyOf(source);
    return key ? [{ ...source, key }] : [];
  };
  return {
    kind: content.kind,
    plane: PUBLIC_PLANE,
    title,
    about: content.publicVariant ? title : content.about,
    claims: claims.map(({ text, sources }) => ({ text, sources: sources.flatMap(publicSource) })),
  };
}
