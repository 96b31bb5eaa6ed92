import type { EventData } from '../core/events/index.ts';
import { SESSION_PLANE } from '../core/types/documents.ts';
import type { SessionRef } from '../core/types/identity.ts';
import type { Projector } from './projections.ts';

export function sessionDocumentOf({ id }: SessionRef, { claims, session }: EventData<'doc.projection_generated'>) {
  return { kind: 'session', plane: SESSION_PLANE, title: `Session ${id}`, about: null, claims, session };
}

export const projectSessionDocument: Projector = ({ ref, identity }, { type, data, at }) => {
  if (type !== 'doc.projection_generated') return [];
  const content = sessionDocumentOf(ref, data);
  const row = { domain: 'document', key: data.key, content, subject_id: identity.subject?.id, created_at: at };
  return [{ table: 'knowledge', row }];
};
