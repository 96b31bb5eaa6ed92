import type { Uploader } from '../../api/attachments.ts';
import type { ApiServices } from '../../api/context.ts';
import type { Artifact } from '../../core/types/attachments.ts';
import { listArtifacts, putArtifact } from '../../store/artifacts.ts';
import { BridleError } from '../../values/errors.ts';

export async function upload(
  { store }: ApiServices,
  by: Uploader,
  file: { content: Buffer; contentType?: string },
  mostWaiting: number,
): Promise<Artifact> {
  const scope = store.scope(by.tenant);
  if ((await listArtifacts(scope, by.id)).length >= mostWaiting) {
    throw new BridleError(
      'quota_exceeded',
      `${mostWaiting} of your uploads wait for a message. Each is kept for a day`,
    );
  }
  const { inspectFile } = await import('./readers/inspect.ts');
  return putArtifact(scope, by, { ...(await inspectFile(file.content, file.contentType)), content: file.content });
}
