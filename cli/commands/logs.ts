import { lacksBody } from '../../audit/recording.ts';
import { logsOf, saveLogs } from '../../audit/run-logs.ts';
import { eventOf } from '../../core/events/recorded.ts';
import type { Manifest } from '../../core/session/manifest.ts';
import { must } from '../../core/session/state.ts';
import { RULEBOOK } from '../../workers/features.ts';
import { CliError } from '../failure.ts';
import type { Remote } from '../program.ts';
import { lines } from '../text.ts';
import { count } from '../views/layout.ts';

export async function logs({ connection, output }: Remote, id: string, { out }: { out: string }): Promise<void> {
  const { session, head, events, manifests } = await connection.as('auditor').sessions.export(id, {});
  const lost = events.find(lacksBody);
  if (lost) throw new CliError('erased', `The logs cannot be made, as the export has no body for event ${lost.seq}.`);
  const named = (manifestId: string) => must(manifests[manifestId], `manifest ${manifestId}`) as unknown as Manifest;
  const { usage, ...rows } = logsOf(RULEBOOK, session, events.map(eventOf), named);
  const manifest = await saveLogs(out, rows, { session, head, usage });
  output.result(
    manifest,
    lines(...manifest.files.map(({ name, rows }) => `Wrote ${count(rows, 'row')} to ${out}/${name}`)),
  );
}
