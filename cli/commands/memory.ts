import { type MemoryView, paginate } from '../../client/index.ts';
import type { MemoryQuery, WriteOutcome } from '../../resources/memory.ts';
import { CliError } from '../failure.ts';
import { batchesOf, readMemoryFiles } from '../import/files.ts';
import type { Remote } from '../program.ts';
import { escapeUnprintable } from '../text.ts';
import { count } from '../views/layout.ts';
import { listView } from '../views/list.ts';
import { memoryTable, memoryView, recalledView } from '../views/memory.ts';

type Owner = { subject?: string; actor?: string };
type Filters = Omit<MemoryQuery, 'subjectId' | 'actorId'> & Owner;

const queryOf = ({ subject, actor, ...rest }: Filters) => ({ ...rest, subjectId: subject, actorId: actor });

export async function list({ output, connection }: Remote, filters: Filters): Promise<void> {
  const page = await connection.as('auditor').memories.list(queryOf(filters));
  output.result(page, listView(page, 'memories', memoryTable));
}

/** Every file is checked before anything is written. */
export async function importFiles(
  { output, connection }: Remote,
  paths: string[],
  options: { space?: string; skip?: string[] },
) {
  const { entries, notes } = readMemoryFiles(paths, options);
  for (const note of notes) output.progress(note);
  const outcomes: Partial<Record<WriteOutcome, number>> = {};
  for (const batch of batchesOf(entries)) {
    const written = await connection.as('operator').memories.write(batch);
    for (const outcome of written.outcomes) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }
  const summary = Object.entries(outcomes).map(([outcome, number]) => `${number} ${outcome}`);
  output.result(
    { items: entries.length, ...outcomes },
    `Read ${count(entries.length, 'item')}: ${summary.join(', ')}.`,
  );
}

export async function recall(
  { output, connection }: Remote,
  query: string,
  options: { space?: string; limit: number },
) {
  const page = await connection.as('operator').memories.recall({ query, ...options });
  output.result(page, listView(page, 'memory bears on that', recalledView));
}

export async function show({ output, connection }: Remote, id: string): Promise<void> {
  const memory = await connection.as('auditor').memories.get(id);
  output.result(memory, memoryView(memory, memory.history));
}

export async function correct(
  remote: Remote,
  id: string,
  text: string,
  { reason, restore }: { reason?: string; restore?: boolean },
) {
  report(remote, await remote.connection.as('admin').memories.correct(id, { text, reason, restore }));
}

export async function retract(remote: Remote, id: string, { reason }: { reason?: string }): Promise<void> {
  report(remote, await remote.connection.as('admin').memories.retract(id, { reason }));
}

function report({ output }: Remote, memory: MemoryView): void {
  output.result(memory, memoryView(memory));
}

export async function exportAll({ output, connection }: Remote, filters: Filters): Promise<void> {
  const { memories } = connection.as('auditor');
  for await (const memory of paginate((cursor) => memories.list({ ...queryOf(filters), limit: 1000, cursor }))) {
    output.result(memory, escapeUnprintable(JSON.stringify(memory)));
  }
}

export async function erase({ output, connection }: Remote, owner: Owner): Promise<void> {
  if (!owner.subject && !owner.actor) throw new CliError('usage', 'Say whose memories to erase: --subject or --actor.');
  const result = await connection.as('admin').memories.erase(queryOf(owner));
  output.result(result, `Erased ${result.erased} ${result.erased === 1 ? 'memory' : 'memories'}.`);
}
