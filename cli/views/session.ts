import type { SessionEvent, SessionSummary, SessionView, Usage } from '../../client/index.ts';
import { describeWait, type Wait } from '../../core/types/waits.ts';
import { bold, dim, indented, lines, oneLine, type Text } from '../text.ts';
import { count, fields, table, timestamp } from './layout.ts';
import { statusView } from './status.ts';

function costView({ costUsd, unpricedCalls, modelCalls }: Usage): string {
  if (unpricedCalls === 0) return `$${costUsd.toFixed(4)}`;
  return unpricedCalls === modelCalls && costUsd === 0 ? 'cost unknown' : `at least $${costUsd.toFixed(4)}`;
}

export function usageView(usage: Usage): string {
  const { modelCalls, toolCalls, inputTokens, outputTokens } = usage;
  const counts = [count(modelCalls, 'model call'), count(toolCalls, 'tool call')];
  return [...counts, count(inputTokens + outputTokens, 'token'), costView(usage)].join(', ');
}

export function outageView({ model, cause, until }: Omit<NonNullable<SessionSummary['outage']>, 'since'>): string {
  return `waiting for the provider of ${oneLine(model)} (${cause}). It tries again by itself until ${timestamp(until)}`;
}

export const waitView = (wait: Wait): string => oneLine(describeWait(wait, timestamp));

export function sessionTable(sessions: SessionSummary[]): Text {
  return table(
    ['ID', 'STATUS', 'AGENT', 'SUBJECT', 'UPDATED', 'COST'],
    sessions.map(({ id, status, agent, subjectId, updatedAt, usage }) => [
      id,
      statusView(status),
      agent,
      oneLine(subjectId ?? '-', 24),
      timestamp(updatedAt),
      costView(usage),
    ]),
  );
}

export function sessionView(session: SessionView): Text {
  const { agent, currentAgent, forkOf } = session;
  const details = fields({
    Agent: currentAgent === agent ? agent : `${currentAgent} (it began with ${agent})`,
    Audience: session.audience,
    Actor: oneLine(session.actor),
    Subject: session.subject && JSON.stringify(session.subject),
    Metadata: Object.keys(session.metadata).length > 0 && JSON.stringify(session.metadata),
    'Fork of': forkOf && `${forkOf.sessionId}, after its event ${forkOf.seq}`,
    [forkOf ? 'Replaces' : 'Follows']: session.previousSessionId,
    Parent: session.parentSessionId,
    Started: timestamp(session.startedAt),
    Updated: timestamp(session.updatedAt),
    Outage: session.outage && outageView(session.outage),
    Closed: session.closeReason,
    Erased: session.erased && `${timestamp(session.erased.at)} (${session.erased.reason})`,
    Usage: usageView(session.usage),
  });
  return lines([bold('Session'), ` ${session.id}  `, statusView(session.status)], indented(details));
}

/** What tells one event from another at a glance, in the order shown. `--json` has the rest. */
const TELLING_FIELDS =
  'actor agent from to tool awaits names until name key origin model label outcome action code reason args text parts detail'.split(
    ' ',
  );

export function eventView({ seq, at, type, data, erased }: SessionEvent): Text {
  const values: Record<string, unknown> = data;
  const summary = TELLING_FIELDS.map((name) => values[name])
    .filter((value) => value !== undefined && value !== null)
    .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
    .join(' ');
  const what = summary ? [type.padEnd(30), ' ', dim(oneLine(summary, 100))] : type;
  return [dim(String(seq).padStart(4), '  ', timestamp(at), '  '), what, erased && dim(' [erased]')];
}
