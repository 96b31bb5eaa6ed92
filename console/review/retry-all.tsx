import type { RetryFilter } from '../../client/index.ts';
import { BulkAction } from '../ui/bulk.tsx';
import { Field, textIn } from '../ui/controls.tsx';

const filterIn = (form: FormData): RetryFilter => ({
  kind: textIn(form, 'kind') as RetryFilter['kind'],
  tool: textIn(form, 'tool'),
  agent: textIn(form, 'agent'),
  reason: textIn(form, 'reason'),
});

export function RetryAll() {
  return (
    <BulkAction
      verb="Retry"
      did="Retried"
      noun="dead letter"
      page="/review"
      act={(api, form) => api.deadLetters.retryAll(filterIn(form))}
    >
      <p>
        This retries each open dead letter that matches. A call that may have taken effect is left for you to check.
      </p>
      <Field label="Calls of">
        <select name="kind">
          <option value="">Models and tools</option>
          <option value="model">Models</option>
          <option value="tool">Tools</option>
        </select>
      </Field>
      <Field label="Tool (optional)">
        <input name="tool" maxLength={200} />
      </Field>
      <Field label="Agent (optional)">
        <input name="agent" maxLength={200} />
      </Field>
      <Field label="Note for the record (optional)">
        <input name="reason" maxLength={10_000} />
      </Field>
    </BulkAction>
  );
}
