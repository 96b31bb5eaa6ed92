import type { Artifact } from '../core/types/attachments.ts';
import { typeByName, UNLABELLED } from '../resources/media-types.ts';
import type { Transport } from './http.ts';

/** It can be passed as one of a message's `attachments`. */
export type Upload = Artifact & { name?: string };

export async function uploadTo(
  send: Transport['send'],
  path: string,
  file: Blob & { name?: string },
  signal?: AbortSignal,
): Promise<Upload> {
  // Browsers take the type from the system, which on Windows calls a CSV file a spreadsheet.
  const headers = { 'content-type': typeByName(file.name ?? '') ?? (file.type || UNLABELLED) };
  const response = await send(path, {}, { method: 'POST', headers, body: file, signal });
  return { ...((await response.json()) as Artifact), name: file.name };
}

export function artifactMethods({ send }: Transport) {
  const read = async (sessionId: string, hash: string, part = '') =>
    (
      await send(`/v1/sessions/${encodeURIComponent(sessionId)}/artifacts/${encodeURIComponent(hash)}${part}`, {}, {})
    ).blob();
  return {
    upload: (file: Blob, { signal }: { signal?: AbortSignal } = {}) => uploadTo(send, '/v1/artifacts', file, signal),
    download: (sessionId: string, hash: string) => read(sessionId, hash),
    /** A page of a PDF, counted from 1, as a PNG. */
    page: (sessionId: string, hash: string, page: number) => read(sessionId, hash, `/pages/${page}`),
  };
}
