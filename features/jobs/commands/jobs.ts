// `bridle jobs`.
import type { Remote } from '../../../cli/program.ts';
import { paragraphs } from '../../../cli/text.ts';
import { listView } from '../../../cli/views/list.ts';
import type { JobChange } from '../schema.ts';
import { resultsFile, resultsOf } from './results-file.ts';
import { jobsTable, jobView, troubleView } from './views.ts';

export interface ChangeOptions {
  concurrency?: number;
  usd?: number;
  tokens?: number;
}

export const changeOf = ({ concurrency, usd, tokens }: ChangeOptions): JobChange => ({
  concurrency,
  budget: { usd, tokens },
});

export async function list({ output, connection }: Remote, query: { limit: number; cursor?: string }): Promise<void> {
  const page = await connection.as('operator').jobs.list(query);
  output.result(page, listView(page, 'jobs', jobsTable));
}

export async function show({ output, connection }: Remote, id: string, { out }: { out?: string }): Promise<void> {
  const write = out === undefined ? undefined : resultsFile(out);
  const client = connection.as('operator');
  const job = await client.jobs.get(id);
  const results = write || job.counts.failed + job.counts.waiting > 0 ? await resultsOf(client, id) : [];
  await write?.(results);
  output.result({ ...job, out }, paragraphs(jobView(job), troubleView(results), out && `Results: ${out}`));
}

export async function resume({ output, connection }: Remote, id: string, options: ChangeOptions): Promise<void> {
  const job = await connection.as('operator').jobs.resume(id, changeOf(options));
  output.result(job, jobView(job));
}

export async function cancel({ output, connection }: Remote, id: string): Promise<void> {
  const job = await connection.as('operator').jobs.cancel(id);
  output.result(job, jobView(job));
}
