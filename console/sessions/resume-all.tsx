import type { ResumeFilter } from '../../client/index.ts';
import { BulkAction } from '../ui/bulk.tsx';
import { Field, textIn } from '../ui/controls.tsx';

const REASONS: Record<NonNullable<ResumeFilter['suspendReason']>, string> = {
  requested: 'A person asked',
  worker_crashed: 'Its worker crashed',
  agent_not_configured: 'Its agent was not configured',
  workflow_cancelled: 'Its workflow was cancelled',
  budget_exhausted: 'It reached a cap',
  events_lost: 'Its log lost events',
};

const filterIn = (form: FormData): ResumeFilter => ({
  suspendReason: textIn(form, 'suspendReason') as ResumeFilter['suspendReason'],
  agent: textIn(form, 'agent'),
  subjectId: textIn(form, 'subjectId'),
});

export function ResumeAll({ agent, subjectId }: Pick<ResumeFilter, 'agent' | 'subjectId'>) {
  return (
    <BulkAction
      verb="Resume"
      did="Resumed"
      noun="session"
      page="/sessions"
      act={(api, form) => api.sessions.resumeAll(filterIn(form))}
    >
      <p>This resumes each suspended session that matches these fields, whatever the list shows.</p>
      <Field label="Suspended because">
        <select name="suspendReason">
          <option value="">Any reason</option>
          {Object.entries(REASONS).map(([reason, text]) => (
            <option key={reason} value={reason}>
              {text}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Agent (optional)">
        <input name="agent" maxLength={200} defaultValue={agent} />
      </Field>
      <Field label="Customer id (optional)">
        <input name="subjectId" maxLength={200} defaultValue={subjectId} />
      </Field>
    </BulkAction>
  );
}
