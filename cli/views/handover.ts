import type { Escalation } from '../../client/index.ts';
import { bold, indented, lines, oneLine, type Text } from '../text.ts';
import { fields, suggestions, timestamp } from './layout.ts';
import { statusView } from './status.ts';

const REASONS: Record<Escalation['reason'], string> = {
  agent: 'the agent asked for a person',
  sequence_violations: 'the agent kept calling tools out of order',
  evidence_conflict: 'the evidence is in conflict',
  late_effect: 'an effect that was thought lost has happened',
  taken_over: 'a person took it unasked',
};

export function escalationView({ id, sessionId, status, reason, detail, takenBy, createdAt }: Escalation): Text {
  const details = fields({
    Session: sessionId,
    Since: timestamp(createdAt),
    Reason: REASONS[reason],
    Detail: oneLine(detail),
    'Taken by': takenBy && oneLine(takenBy),
  });
  return lines([bold('Escalation'), ` ${id}  `, statusView(status)], indented(details));
}

export function howToHelp({ sessionId: id, status }: Escalation): Text {
  if (status === 'closed') return null;
  return suggestions('To help:', {
    [`sessions messages ${id}`]: 'read the conversation',
    ...(status === 'open'
      ? { [`sessions take-over ${id}`]: 'claim it' }
      : { [`sessions reply ${id} TEXT`]: "answer in the agent's place" }),
    [`sessions hand-back ${id}`]: 'return it to the agent',
  });
}
