// `bridle run --each`.
import { join, parse } from 'node:path';
import { CliError, EXIT, type ExitCode } from '../../../cli/failure.ts';
import { readMessage } from '../../../cli/message.ts';
import type { Remote } from '../../../cli/program.ts';
import { onSignals } from '../../../cli/signals.ts';
import { oneLine, paragraphs } from '../../../cli/text.ts';
import type { SessionOptions } from '../../../cli/turn.ts';
import { suggestions } from '../../../cli/views/layout.ts';
import { ApiError } from '../../../client/index.ts';
import { LIMITS } from '../../../values/limits.ts';
import { columnsNamedIn } from '../messages.ts';
import type { JobResult, NewJob } from '../schema.ts';
import { type ChangeOptions, changeOf } from './jobs.ts';
import { follow } from './progress.ts';
import { resultsFile, resultsOf } from './results-file.ts';
import { readRows, readSchema } from './rows-file.ts';
import { countsView, jobView, rerunView, troubleView } from './views.ts';

export interface EachOptions extends ChangeOptions, Omit<SessionOptions, 'session' | 'subject'> {
  each: string;
  out?: string;
  subjectColumn?: string;
  outputSchema?: string;
  job?: string;
  retryFailed?: boolean;
  repeatEffects?: boolean;
}

function requestOf(input: string, options: EachOptions, note: (text: string) => void): NewJob {
  const { each, agent, audience, metadata, timeZone, subjectColumn, outputSchema } = options;
  const expected = [...columnsNamedIn(input), ...(subjectColumn ? [subjectColumn] : [])];
  const request: NewJob = {
    // Not the path, so that the same command in another checkout finds the job, and does not repeat it.
    name: options.job ?? parse(each).base,
    ...{ input, agent, audience, metadata, timeZone, subjectColumn, ...changeOf(options) },
    rows: readRows(each, { expected, note }),
    output: outputSchema === undefined ? undefined : readSchema(outputSchema),
    retry: options.repeatEffects ? 'all' : options.retryFailed ? 'without_effects' : undefined,
  };
  if (Buffer.byteLength(JSON.stringify(request)) <= LIMITS.jobRequestBytes) return request;
  throw new CliError(
    'usage',
    `The rows of ${each} are more than ${LIMITS.jobRequestBytes / 2 ** 20} MiB as JSON. Split it.`,
  );
}

function explain(error: unknown, { name }: NewJob): unknown {
  if (!(error instanceof ApiError)) return error;
  if (error.code === 'invalid_request') return new CliError('usage', error.message);
  if (error.code !== 'idempotency_key_reused') return error;
  return new CliError(
    'usage',
    `Nothing was started, as job ${error.problem.jobId} ("${name}") has other rows, another message or other options. ` +
      'To resume it, give what it was started with. To start another, which runs every row, add --job with a new name.',
  );
}

function exitCodeOf(results: JobResult[]): ExitCode {
  const left = results.filter(({ state }) => state !== 'done');
  if (left.length === 0) return EXIT.ok;
  if (left.some(({ state }) => state !== 'failed' && state !== 'cancelled')) return EXIT.waiting;
  if (left.every(({ outcome }) => outcome === 'unverified')) return EXIT.unverified;
  return left.every(({ outcome }) => outcome === 'cut_short') ? EXIT.cutShort : EXIT.failed;
}

export async function runEach({ output, connection }: Remote, given: string, options: EachOptions): Promise<ExitCode> {
  const { dir, name, ext } = parse(options.each);
  const {
    out = join(
      dir,
      `${options.job?.replace(/[^\p{L}\p{N}.-]/gu, '_') ?? name}.results.${/json/i.test(ext) ? 'jsonl' : 'csv'}`,
    ),
  } = options;
  const request = requestOf(await readMessage(given), options, (text) => output.progress(`${options.each}: ${text}`));
  const write = resultsFile(out, options.each);
  const client = connection.as('operator');
  const first = await client.jobs.create(request).catch((error) => Promise.reject(explain(error, request)));
  const leaving = new AbortController();
  onSignals(['SIGINT'], () => (leaving.signal.aborted ? process.exit(EXIT.interrupted) : leaving.abort()));
  if (first.status === 'running') output.progress(`Job ${first.id} (${oneLine(first.name)}): ${countsView(first)}`);
  else if (first.finishedAt)
    output.progress('This job had already ended, so no row was run. To run all again, add --job with a new name.');

  const job = await follow(output, client, first, leaving.signal);
  const results = await resultsOf(client, job.id);
  await write(results, request);
  const goesOn = job.status === 'running';
  output.result(
    { ...job, out },
    paragraphs(
      jobView(job, true),
      troubleView(results),
      goesOn
        ? suggestions('It goes on, and the same command shows it again.', { [`jobs cancel ${job.id}`]: 'end it' })
        : rerunView(results),
      `Results: ${out}`,
    ),
  );
  return goesOn ? EXIT.interrupted : exitCodeOf(results);
}
