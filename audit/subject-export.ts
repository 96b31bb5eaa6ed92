import type { Client } from '@temporalio/client';
import type { Services } from '../activities/step.ts';
import type { Actor } from '../core/types/identity.ts';
import { memoriesOfSubject } from '../memory/rows.ts';
import type { SubjectExport } from '../resources/erasure.ts';
import { artifactsOfSubject, readArtifact } from '../store/artifacts.ts';
import { listReplays, readReplay } from '../store/replays.ts';
import { documentsOfSubject, gradesOfSubject, sessionsOfSubject, unsentOfSubject } from '../store/subjects.ts';
import { type JsonObject, toJson } from '../values/json.ts';
import { exportSession, requireExportable } from './export.ts';

/** All that an erasure of the subject would delete. Review items and webhooks only repeat its events. */
export async function exportSubject(
  services: Pick<Services, 'store'> & { temporal: Client },
  { tenant, id: by }: Actor,
  subjectId: string,
): Promise<SubjectExport> {
  const scope = services.store.scope(tenant);
  const ids = await sessionsOfSubject(scope, subjectId);
  const files = await artifactsOfSubject(scope, subjectId, ids);
  const base64Bytes = files.reduce((sum, { bytes }) => sum + Math.ceil(bytes / 3) * 4, 0);
  await requireExportable(scope, ids, base64Bytes);
  const exported: SubjectExport = {
    subjectId,
    exportedAt: new Date().toISOString(),
    sessions: [],
    memories: toJson(await memoriesOfSubject(scope, subjectId)) as JsonObject[],
    documents: await documentsOfSubject(scope, subjectId),
    replays: [],
    artifacts: [],
    grades: await gradesOfSubject(scope, subjectId),
    unsent: await unsentOfSubject(scope, subjectId),
  };
  for (const id of ids) {
    // The rules file is not the subject's data, and would be most of each bundle.
    exported.sessions.push(await exportSession(services, { tenant, id }, { by, profile: 'full', withoutRules: true }));
    const { items } = await listReplays(scope, { sessionId: id, limit: Number.MAX_SAFE_INTEGER - 1 });
    for (const run of items) exported.replays.push(await readReplay(scope, run.id));
  }
  for (const { holderId, ...file } of files) {
    const stored = await readArtifact(scope, holderId, file.hash);
    if (stored) exported.artifacts.push({ ...file, base64: stored.content.toString('base64') });
  }
  return exported;
}
