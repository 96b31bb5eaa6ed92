// How a message takes the files that were uploaded for it.

import type { Artifact, Attachment, NewAttachment } from '../core/types/attachments.ts';
import type { Profile, SessionRef } from '../core/types/identity.ts';
import { redactorOf } from '../models/tenant-policy.ts';
import { modalitiesOf } from '../resources/media-types.ts';
import { findArtifact, type Holder, holdArtifact, releaseArtifacts, UPLOADER_PREFIX } from '../store/artifacts.ts';
import { sessionsOfSubject } from '../store/subjects.ts';
import { digestOf } from '../values/digest.ts';
import { BridleError } from '../values/errors.ts';
import type { ApiServices, Party } from './context.ts';

/** Holds files from their upload until a message takes them. */
export interface Uploader extends Holder {
  tenant: string;
  /** Set if the uploader may attach only their own files. The files of these sessions count as theirs. */
  confinedTo?: string[];
}

/** `name` must be unique among the tenant's uploaders. */
export function uploader(tenant: string, name: string[], more?: Pick<Uploader, 'subjectId' | 'confinedTo'>): Uploader {
  return { tenant, id: UPLOADER_PREFIX + digestOf(name).slice(0, 32), ...more };
}

export const actorUploader = ({ tenant, id }: Party) => uploader(tenant, ['actor', id]);

/** `first` is the session that the customer's token names. */
export async function customerUploader({ store }: ApiServices, first: SessionRef): Promise<Uploader> {
  const subjectId = await store.journal.withSession(first, 0, ({ identity }) => identity.subject?.id);
  const confinedTo = await sessionsOfSubject(store.scope(first.tenant), subjectId ?? '');
  return uploader(first.tenant, ['customer', first.id], { subjectId, confinedTo });
}

function attachmentOf(
  artifact: Artifact,
  { name, extract, modality: asked }: NewAttachment,
  field: string,
): Attachment {
  const possible = modalitiesOf(artifact.mediaType);
  const modality = asked ?? (extract === undefined ? possible[0] : 'document');
  if (modality && possible.includes(modality) && (extract === undefined || modality === 'document')) {
    return { ...artifact, name, modality, extract };
  }
  const problem =
    modality && possible.includes(modality)
      ? 'only a document has fields to extract'
      : `${artifact.mediaType} cannot be read as ${modality}`;
  throw new BridleError('modality_mismatch', `400 ModalityMismatch: ${field}: ${problem}`);
}

type Lazy<Value> = Value | Promise<Value>;

/** Runs `send`, whose commit makes the session hold the files. The uploader then holds them no longer. */
export async function withAttachments<Result>(
  services: ApiServices,
  { asked = [], ...sender }: { asked?: NewAttachment[]; by(): Lazy<Uploader>; profile(): Lazy<Profile> },
  send: (attachments?: Attachment[]) => Promise<Result>,
): Promise<Result> {
  if (asked.length === 0) return send();
  const by = await sender.by();
  const scope = services.store.scope(by.tenant);
  const schemas = services.agents(await sender.profile()).extractions;
  const redact = redactorOf(services.policies(by.tenant));
  const attachments: Attachment[] = [];
  for (const [index, each] of asked.entries()) {
    const field = `attachments.${index}`;
    if (each.extract !== undefined && !schemas.has(each.extract)) {
      throw new BridleError('invalid_request', `${field}.extract: the config's inputs.extract has no such schema`);
    }
    const artifact = await findArtifact(scope, each.hash, by.confinedTo && [by.id, ...by.confinedTo]);
    // Renewing the hold keeps an erasure or an expiry from deleting the file before the commit.
    if (!artifact || !(await holdArtifact(scope, by, artifact))) {
      throw new BridleError('invalid_request', `${field}.hash: there is no such upload`);
    }
    attachments.push(
      attachmentOf(artifact, { ...each, name: each.name && redact(each.name).slice(0, 255).toWellFormed() }, field),
    );
  }
  const result = await send(attachments);
  await releaseArtifacts(
    scope,
    by.id,
    attachments.map(({ hash }) => hash),
  );
  return result;
}
