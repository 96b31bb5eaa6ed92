import type { BulkResult, ResumeFilter, RetryFilter } from '../../client/index.ts';
import { EXIT, type ExitCode } from '../failure.ts';
import type { Output } from '../output.ts';
import type { Remote } from '../program.ts';
import { oneLine, paragraphs } from '../text.ts';
import { count, table } from '../views/layout.ts';

type RetryOptions = Omit<RetryFilter, 'sessionId'> & { session?: string };
type ResumeOptions = Omit<ResumeFilter, 'subjectId'> & { subject?: string };

export async function retryAll({ output, connection }: Remote, { session, ...filter }: RetryOptions) {
  const result = await connection.as('reviewer').deadLetters.retryAll({ ...filter, sessionId: session });
  return report(output, result, `Retried ${count(result.done, 'dead letter')}.`);
}

export async function resumeAll({ output, connection }: Remote, { subject, ...filter }: ResumeOptions) {
  const result = await connection.as('operator').sessions.resumeAll({ ...filter, subjectId: subject });
  return report(output, result, `Resumed ${count(result.done, 'session')}.`);
}

function report(output: Output, result: BulkResult, done: string): ExitCode {
  const rows = result.left.map(({ id, detail }) => [id, oneLine(detail)]);
  output.result(result, paragraphs(done, rows.length > 0 && table(['LEFT', 'WHY'], rows)));
  return rows.length > 0 ? EXIT.waiting : EXIT.ok;
}
