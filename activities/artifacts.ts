import type { Attachment } from '../core/types/attachments.ts';
import { fileNamed, referenceTo } from '../core/types/attachments.ts';
import type { ToolContext } from '../core/types/tool.ts';
import { readArtifact } from '../store/artifacts.ts';
import type { TenantScope } from '../store/database.ts';

/** A tool reaches only its own session's files. */
export function artifactPort(
  scope: TenantScope,
  sessionId: string,
  files: readonly Attachment[],
): ToolContext['artifacts'] {
  return {
    list: () => files.map((file, index) => ({ ...file, reference: referenceTo(index + 1) })),
    async read(reference) {
      const file = fileNamed(files, reference);
      const stored = file && (await readArtifact(scope, sessionId, file.hash));
      if (!file || !stored) throw new Error(`This session has no file ${JSON.stringify(reference)}`);
      return { ...file, content: stored.content };
    },
  };
}
