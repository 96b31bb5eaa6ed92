// No argument is cut short, as the table is what the reviewer signs.
import { bold, dim, indented, lines, oneLine, paragraphs, red, type Text, yellow } from '../../../../cli/text.ts';
import { columns, count, fields, suggestions, table, timestamp } from '../../../../cli/views/layout.ts';
import { ruleView } from '../../../../cli/views/review.ts';
import { statusView } from '../../../../cli/views/status.ts';
import { countsText } from '../../../../resources/batches.ts';
import type { BatchSummary } from '../../../../resources/overviews.ts';
import { shownStatus } from '../../../../resources/undo-status.ts';
import { cellText, valueAt } from '../columns.ts';
import type { Batch, BatchRow, Total } from '../schema.ts';
import { sumText, totalName, totalsOf } from '../totals.ts';

const NOTE_CHARS = 120;
const REQUEST_CHARS = 1000;

export function batchTable(batches: BatchSummary[]): Text {
  const rows = batches.map(({ id, status, createdAt, tool, counts }) => [
    id,
    statusView(status),
    timestamp(createdAt),
    tool,
    countsText(counts),
  ]);
  return paragraphs(
    table(['ID', 'STATUS', 'PROPOSED', 'ACTION', 'ROWS'], rows),
    suggestions('Before you decide:', { 'batches show ID': 'read its rows, totals and outliers' }),
  );
}

const flagsText = ({ flags }: BatchRow) => oneLine(flags.map(({ detail }) => detail).join('. '));

function noteOn(row: BatchRow): Text {
  const { status, decision, approvedBy, failure, result, dryRun, deadLetterId, revision } = row;
  const brief = (text: string) => oneLine(text, NOTE_CHARS);
  const notes = [
    row.flags.length > 0 && yellow('! ', flagsText(row)),
    revision > 1 && 'edited',
    status === 'pending' && approvedBy.length > 0 && `approved by ${oneLine(approvedBy.join(', '))}`,
    status === 'pending' && dryRun && dim('dry run: ', brief(dryRun.text)),
    status === 'rejected' && decision && brief([`by ${decision.actor}`, decision.reason].filter(Boolean).join(': ')),
    deadLetterId && red(`waits as ${deadLetterId}`),
    failure && red(brief(failure)),
    result && dim(brief(result)),
  ];
  return notes.filter(Boolean).map((note, index) => [index > 0 && '; ', note]);
}

function rowTable({ columns: all, rows }: Batch): Text {
  return table(
    ['ROW', ...all.map(({ name }) => cellText(name)), 'STATUS', 'NOTE'],
    rows.map((row) => [
      `${row.number}`,
      ...all.map(({ path }) => cellText(valueAt(row.args, path))),
      statusView(shownStatus(row)),
      noteOn(row),
    ]),
  );
}

const totalsView = (totals: Total[]): Text =>
  totals.length > 0 &&
  columns(totals.map((total) => [oneLine(totalName(total)), bold(sumText(total)), dim(count(total.rows, 'row'))]));

/** What calls for attention comes after the table, where a long one leaves the screen. */
export function batchView(batch: Batch, seen: string): Text {
  const { id, rows, mayGrow, barredBecause } = batch;
  const pending = rows.filter(({ status }) => status === 'pending');
  const flagged = pending.filter(({ flags }) => flags.length > 0);
  const reasons = new Set(pending.flatMap(({ held }) => held?.detail.replace(/\.? ?It repeats .*/, '') || []));
  const expiresAt = pending[0]?.expiresAt;
  const context = fields({
    Session: `${batch.sessionId} (agent ${batch.agent})`,
    Request: oneLine(batch.request, REQUEST_CHARS),
    Script: dim(batch.code.trim().replace(/^/gm, '│ ')),
    Held: lines(...[...reasons].map((each) => oneLine(each))),
    Review: ruleView(batch.review),
    Expires: expiresAt && timestamp(expiresAt),
    Action: bold(batch.tool),
  });
  const summary = fields({
    Rows: countsText(batch.counts),
    [pending.length > 0 ? 'Pending totals' : 'Totals']: totalsView(
      pending.length > 0 ? totalsOf(batch.columns, pending) : batch.totals,
    ),
    Flagged: flagged.length > 0 && columns(flagged.map((row) => [`row ${row.number}`, yellow(flagsText(row))])),
  });
  return paragraphs(
    lines([bold('Batch'), ` ${id}  `, statusView(batch.status)], indented(context)),
    rowTable(batch),
    summary,
    mayGrow && yellow('The script is still at work. Rows that join from now on are no part of your decision.'),
    pending.length > 0 && barredBecause && yellow(`${barredBecause}.`),
    pending.length > 0 &&
      suggestions('To decide:', {
        [`batches approve ${id} --seen ${seen}`]: 'run them; leave some out with --strike 3,7-9',
        [`batches reject ${id} --seen ${seen}`]: 'tell the agent why with --reason',
      }),
  );
}

export function decidedView(batch: Batch, asked: { approved: BatchRow[]; struck: number; seen: number }): Text {
  const { id, rows, sessionId } = batch;
  const isPending = ({ status }: BatchRow) => status === 'pending';
  const endorsed = rows.slice(0, asked.seen).filter(isPending).length;
  const joined = rows.slice(asked.seen).filter(isPending).length;
  return paragraphs(
    lines(
      `Approved ${count(asked.approved.length, 'row')} of ${batch.tool}, and struck ${asked.struck}.`,
      totalsView(totalsOf(batch.columns, asked.approved)),
    ),
    endorsed > 0 && yellow(`Another reviewer must approve ${count(endorsed, 'row')} too.`),
    joined > 0 && yellow(`Still pending: ${count(joined, 'row')} that joined after you looked.`),
    suggestions('To go on:', {
      [`batches show ${id}`]: 'see how each row stands',
      [`sessions show ${sessionId}`]: "read the agent's reply",
    }),
  );
}
