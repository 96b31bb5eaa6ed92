import { setTimeout as sleep } from 'node:timers/promises';
import type { Output } from '../../../cli/output.ts';
import type { Client } from '../../../client/index.ts';
import type { Job } from '../schema.ts';
import { countsView, endedRows, spendView } from './views.ts';

const POLL_MS = { first: 100, later: 1000 };
const LINE_EVERY_MS = 10_000;
const BAR_CELLS = 20;

/** One line that is drawn again and again. It must not wrap, or each would stay. */
function bar(terminal: NodeJS.WriteStream) {
  const draw = (line: string) => {
    terminal.cursorTo(0);
    terminal.write(line.slice(0, (terminal.columns || 80) - 1));
    terminal.clearLine(1);
  };
  return {
    show(job: Job) {
      const full = Math.floor((endedRows(job) / job.rows) * BAR_CELLS);
      draw(`${'█'.repeat(full).padEnd(BAR_CELLS, '░')} ${countsView(job)}; ${spendView(job)}`);
    },
    end: () => draw(''),
  };
}

/** For a log: a line now and then, if anything has changed. */
function quietLines(output: Output) {
  let last = { at: performance.now(), line: '' };
  return {
    show(job: Job) {
      const next = { at: performance.now(), line: `${countsView(job)}; ${spendView(job)}` };
      if (next.line === last.line || next.at - last.at < LINE_EVERY_MS) return;
      output.progress(next.line);
      last = next;
    },
    end() {},
  };
}

/** Shows the job's progress on stderr until it stops running or `signal` aborts, and gives its latest state. */
export async function follow(output: Output, { jobs }: Client, first: Job, signal: AbortSignal): Promise<Job> {
  const display = process.stderr.isTTY && process.env.TERM !== 'dumb' ? bar(process.stderr) : quietLines(output);
  let job = first;
  try {
    for (let ms = POLL_MS.first; job.status === 'running' && !signal.aborted; ms = Math.min(ms * 1.2, POLL_MS.later)) {
      display.show(job);
      await sleep(ms, undefined, { signal }).catch(() => {});
      job = await jobs.get(job.id);
    }
    return job;
  } finally {
    display.end();
  }
}
