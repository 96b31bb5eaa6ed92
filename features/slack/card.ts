// What a message says of a proposal or a batch, before it is masked and laid out.
import { HARNESS_ACTOR } from '../../core/events/index.ts';
import type { ProposalState } from '../../core/session/call.ts';
import { callOf, must, proposalOf, type Session, specOf } from '../../core/session/state.ts';
import type { Finding } from '../../privacy/finding.ts';
import { markedIn, shortValuesIn } from '../../privacy/marks.ts';
import type { PrivateValue } from '../../privacy/schema.ts';
import { countsText, isBatchId } from '../../resources/batches.ts';
import { digestOf } from '../../values/digest.ts';
import type { JsonObject } from '../../values/json.ts';
import { sumText, totalName } from '../scripts/batches/totals.ts';
import { batchView, proposalsIn } from '../scripts/batches/view.ts';

/** A text that a person, a model or a tool wrote. */
export interface Part {
  title: string;
  text: string;
  /** The places that are known to be private. */
  marked: Finding[];
  /** How much of it is shown. */
  maxChars: number;
  /** It is what an approval covers, so nobody approves from a message that cuts it. */
  isBinding?: true;
  /** It is what a reviewer changed. A placeholder would look the same before and after, so nobody approves one. */
  isEdit?: true;
}

export interface Card {
  id: string;
  tool: string;
  /** Of its rows. A proposal has one. */
  size: number;
  pending: number;
  /** Who must decide, or who has. */
  standing: string;
  overdue: ProposalState['overdue'];
  /** What a click quotes, so that it decides only what the message showed. */
  seen: string;
  parts: Part[];
  /** Private values of its arguments, which may also stand in its other parts. */
  marks: PrivateValue[];
}

/** Slack refuses a message of about 11,000 characters, and these add up to well under that. */
const CHARS = { arguments: 3000, evidence: 400, other: 400 };
const EVIDENCE_SHOWN = 5;

export const rowsOf = (session: Session, id: string): ProposalState[] =>
  isBatchId(id) ? proposalsIn(session, id) : [proposalOf(session, id)];

export const pendingIn = (rows: ProposalState[]) => rows.filter(({ status }) => status === 'pending');

export const seenOf = (rows: ProposalState[]) => digestOf(pendingIn(rows).map(({ digest }) => digest));

const ENDINGS: Partial<Record<ProposalState['status'], string>> = {
  approved: 'Its outcome is not yet known.',
  executed: 'It ran.',
  failed: 'It failed, or its outcome is unknown.',
  expired: 'It expired before anyone decided.',
  withdrawn: 'It was withdrawn.',
};

const distinct = (names: string[]) => [...new Set(names)].join(', ');
const decidersOf = (rows: ProposalState[]) =>
  distinct(rows.flatMap(({ approvals }) => approvals.map((by) => by.actor)));

function needsOf({ review: { role, expertise, quorum }, expiresAt }: ProposalState): string {
  const who = `${quorum} ${role}${quorum > 1 ? 's' : ''}${expertise.length > 0 ? ` with ${expertise.join(' and ')}` : ''}`;
  return `Needs ${who}${expiresAt ? `, by ${expiresAt.slice(0, 16).replace('T', ' ')} UTC` : ''}.`;
}

function standingOf(rows: ProposalState[]): string {
  const [waiting] = pendingIn(rows);
  const approvers = decidersOf(waiting ? pendingIn(rows) : rows);
  const rejecters = distinct(rows.flatMap(({ decision }) => (decision?.verdict === 'reject' ? decision.actor : [])));
  const editors = distinct(rows.flatMap(({ edited }) => edited?.by ?? []));
  const sentences = [
    waiting && needsOf(waiting),
    editors && `Edited by ${editors}.`,
    approvers && `Approved${waiting || rejecters ? ' in part' : ''} by ${approvers}.`,
    rejecters && `Rejected${rows.every(({ status }) => status === 'rejected') ? '' : ' in part'} by ${rejecters}.`,
    rows.length === 1 && ENDINGS[must(rows[0], 'row').status],
  ];
  return sentences.filter(Boolean).join(' ');
}

function changesIn(before: JsonObject, after: JsonObject): JsonObject {
  const names = Object.keys({ ...before, ...after });
  const changed = names.filter((name) => digestOf([before[name] ?? null]) !== digestOf([after[name] ?? null]));
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? null]));
}

/** `showsPrivate` lets it hold figures that are worked out from private fields, which masking would not know. */
export function cardOf(session: Session, id: string, showsPrivate: boolean): Card {
  const rows = rowsOf(session, id);
  const pending = pendingIn(rows);
  const lead = must(pending[0] ?? rows[0], id);
  const call = callOf(session, lead.callId);
  const marks = specOf(call).private;

  const prose = (title: string, text: string | undefined): Part[] => {
    if (!text) return [];
    const marked = [...markedIn(text, marks), ...shortValuesIn(session.masks.dictionary, text)];
    return [{ title, text, marked, maxChars: CHARS.other }];
  };
  const binding = (title: string, text: string): Part => {
    return { title, text, marked: markedIn(text, marks), maxChars: CHARS.arguments, isBinding: true };
  };

  function ofProposal() {
    const { args, revision, rationale, dryRun, status } = lead;
    const parts = [
      binding(revision > 1 ? `Arguments, revision ${revision}` : 'Arguments', JSON.stringify(args, null, 2)),
      ...prose(revision > 1 ? "The agent's rationale, from before the edit" : "The agent's rationale", rationale),
      ...prose(dryRun?.ok ? 'Dry run' : 'Dry run, which failed', dryRun?.text),
      ...prose('What the agent was told', status === 'failed' ? call.result?.text : undefined),
    ];
    return { parts, standing: standingOf(rows) };
  }

  function ofBatch() {
    const batch = batchView(session, id, { tenant: session.ref.tenant, id: HARNESS_ACTOR, role: 'auditor' });
    const shown = batch.rows.filter(({ status }) => pending.length === 0 || status === 'pending');
    const lines = shown.map(({ number, args }) => `"${number}": ${JSON.stringify(args)}`);
    const flags = shown.flatMap(({ number, flags }) =>
      flags.map(({ kind }) => `Row ${number}: ${kind.replaceAll('_', ' ')}`),
    );
    const totals = batch.totals.map((total) => `${totalName(total)}: ${sumText(total)}`);
    const parts = [
      ...prose('Totals', showsPrivate || marks.length === 0 ? totals.join('\n') : undefined),
      ...prose('Flagged', flags.join('\n')),
      binding(pending.length > 0 ? 'Pending rows' : 'Rows', `{${lines.join(',\n ')}}`),
    ];
    return { parts, standing: `${countsText(batch.counts)}. ${standingOf(rows)}` };
  }

  const { parts, standing } = rows.length > 1 ? ofBatch() : ofProposal();
  const edits = pending.flatMap((row) => (row.edited ? JSON.stringify(changesIn(row.edited.from, row.args)) : []));
  if (edits.length > 0)
    parts.unshift({ ...binding('Changed by the edit', `[${edits.join(', ')}]`), maxChars: CHARS.other, isEdit: true });
  const labels = [...new Set([...lead.predecessors, ...lead.evidence])];
  const evidence = labels.slice(0, EVIDENCE_SHOWN).map((label, index): Part => {
    const { text, tool, kind } = must(session.evidence.get(label), label);
    const title = `Evidence ${index + 1} of ${labels.length} (${label}): ${tool ?? kind.replace('_', ' ')}`;
    return { title, text, marked: session.masks.marked.get(label) ?? [], maxChars: CHARS.evidence };
  });
  const reason = rows.find(({ decision }) => decision?.reason)?.decision?.reason;
  return {
    ...{ id, tool: lead.tool, size: rows.length, pending: pending.length, standing },
    overdue: lead.status === 'pending' ? lead.overdue : undefined,
    seen: seenOf(rows),
    parts: [
      ...prose("The reviewer's reason", reason),
      ...prose('Why it was held', lead.held?.detail),
      ...parts,
      ...evidence,
    ],
    marks: markedIn(JSON.stringify(rows.flatMap(({ args, edited }) => [args, edited?.from])), marks),
  };
}
