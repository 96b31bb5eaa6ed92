import { Check } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Json, JsonObject } from '../../core/json.ts';
import { Button, Field, Form, focusOnMount, textIn } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { pretty } from '../ui/value.tsx';

const typeOf = (value: unknown) => (Array.isArray(value) ? 'array' : typeof value);
const textOf = (value: Json) => (typeof value === 'string' ? value : pretty(value));

/** An argument keeps its type: a string is typed as it is, and anything else as JSON. */
function read(typed: string, original: Json): { value: Json; problem?: string } {
  if (typeof original === 'string') return { value: typed };
  const expected = original === null ? 'JSON' : `a JSON ${typeOf(original)}`;
  try {
    const value = JSON.parse(typed);
    if (original === null || value === null || typeOf(value) === typeOf(original)) return { value };
  } catch {
    // Reported below, as a value of another type is.
  }
  return { value: original, problem: `This must be ${expected}.` };
}

interface Props {
  args: JsonObject;
  busy: boolean;
  cancel: ReactNode;
  onApprove(args: JsonObject, reason: string | undefined): void;
}

export function EditForm({ args, busy, cancel, onApprove }: Props) {
  const [typed, setTyped] = useState(new Map<string, string>());
  const fields = Object.entries(args).map(([name, original]) => {
    const text = typed.get(name) ?? textOf(original);
    return { name, text, ...read(text, original) };
  });
  const edited = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  const changed = pretty(edited) !== pretty(args);

  return (
    <Form onSend={(form) => onApprove(edited, textIn(form, 'note'))}>
      {fields.map(({ name, text, problem }, place) => (
        <Field key={name} label={name} problem={problem}>
          <textarea
            ref={place === 0 ? focusOnMount : undefined}
            className="code fitted"
            rows={1}
            spellCheck={false}
            aria-invalid={Boolean(problem)}
            value={text}
            onChange={({ target }) => setTyped(new Map(typed).set(name, target.value))}
          />
        </Field>
      ))}
      {changed && <Diff before={pretty(args)} after={pretty(edited)} names={['Proposed', 'Your edit']} />}
      <Field label="Note for the record (optional)">
        <input name="note" maxLength={10_000} autoComplete="off" />
      </Field>
      <div className="row wrap">
        <Button
          type="submit"
          look="primary"
          icon={Check}
          disabled={busy || !changed || fields.some(({ problem }) => problem)}
        >
          Approve with edits
        </Button>
        <Button disabled={typed.size === 0} onClick={() => setTyped(new Map())}>
          Reset
        </Button>
        {cancel}
      </div>
    </Form>
  );
}
