import { fingerprintOf, signerOf } from '../../core/events/signatures.ts';
import type { BundleProfile } from '../../resources/bundle.ts';
import { CliError } from '../failure.ts';
import { writeExport } from '../json-file.ts';
import type { Remote } from '../program.ts';
import { lines, paragraphs } from '../text.ts';
import { count, suggestions, table, timestamp } from '../views/layout.ts';

export async function exportSession(
  remote: Remote,
  id: string,
  { out, profile }: { out: string; profile?: BundleProfile },
) {
  const bundle = await remote.connection.as('auditor').sessions.export(id, { profile });
  await writeExport(out, bundle);
  const signer = fingerprintOf(bundle.publicKeys[signerOf(bundle.signature)] ?? '');
  const held = `${count(bundle.events.length, 'event')} and the history of ${count(bundle.runs.length, 'run')}`;
  remote.output.result(
    {
      file: out,
      sessionId: id,
      profile: bundle.profile,
      events: bundle.events.length,
      runs: bundle.runs.length,
      signer,
    },
    lines(
      `Wrote ${held} to ${out}${bundle.profile === 'federal' ? ', without personal data' : ''}.`,
      `Signed by ${signer}`,
    ),
  );
}

export async function redact({ output, connection }: Remote, id: string, seqs: number[]): Promise<void> {
  const tombstone = await connection.as('admin').sessions.redact(id, { seqs });
  output.result(
    tombstone,
    `Erased the bodies of events ${tombstone.data.seqs?.join(', ')}. Event ${tombstone.seq} is their tombstone.`,
  );
}

const holdings = (sessions: number, memories: number, documents: number) =>
  `${count(sessions, 'session')}, ${memories} ${memories === 1 ? 'memory' : 'memories'} and ${count(documents, 'document')}`;

export async function exportSubject({ output, connection }: Remote, subjectId: string, { out }: { out: string }) {
  const exported = await connection.as('admin').subjects.export({ subjectId });
  await writeExport(out, exported);
  const [sessions, memories] = [exported.sessions.length, exported.memories.length];
  const documents = new Set(exported.documents.map(({ key }) => key)).size;
  output.result(
    { file: out, sessions, memories, documents },
    `Wrote ${holdings(sessions, memories, documents)} to ${out}.`,
  );
}

export async function eraseSubject({ output, connection }: Remote, subjectId: string, { yes }: { yes?: true }) {
  if (!yes) throw new CliError('usage', 'An erasure cannot be undone. Add --yes to go ahead.');
  const erased = await connection.as('admin').subjects.erase({ subjectId });
  const redactions = erased.quotedIn.map(({ sessionId, seq }) => [
    `sessions redact ${sessionId} ${seq}`,
    'once it is closed',
  ]);
  output.result(
    erased,
    paragraphs(
      `Erased ${holdings(erased.sessions.length, erased.memories, erased.documents)}.`,
      redactions.length > 0 &&
        suggestions("Other sessions were primed with the subject's memories:", Object.fromEntries(redactions)),
    ),
  );
}

export async function signingKeys({ output, connection }: Remote): Promise<void> {
  const page = await connection.as('auditor').audit.signingKeys();
  output.result(
    page,
    table(
      ['FINGERPRINT', 'SINCE', 'WITHDRAWN'],
      page.items.map(({ fingerprint, since, withdrawnAt }) => [
        fingerprint,
        timestamp(since),
        withdrawnAt ? timestamp(withdrawnAt) : '',
      ]),
    ),
  );
}

export async function upkeep({ output, connection }: Remote): Promise<void> {
  const done = await connection.as('admin').audit.upkeep();
  output.result(
    done,
    `Archived ${count(done.archived, 'run')}, and erased ${count(done.expired, 'session')} past retention.`,
  );
}
