import { Check, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import type { Json, JsonObject } from '../../values/json.ts';
import { isLong, longNumberProblem } from '../../values/numbers.ts';
import { Button, DecisionForm, Field, focusOnMount, IconButton, textIn } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { visible } from '../ui/format.ts';
import { unsentIf } from '../ui/unsent.ts';
import { pretty } from '../ui/value.tsx';

const typeOf = (value: unknown) => (Array.isArray(value) ? 'array' : typeof value);
const textOf = (value: Json) => (typeof value === 'string' ? value : pretty(value));

/** An argument keeps its type: a string is typed as it is, and anything else, or a new one, as JSON. */
function read(typed: string, original: Json): { value: Json; problem?: string } {
  if (typeof original === 'string') return { value: typed };
  const inexact = longNumberProblem(typed);
  if (inexact) return { value: original, problem: `This is ${inexact}.` };
  const expected = original === null ? 'JSON, such as "text", 12 or true' : `a JSON ${typeOf(original)}`;
  try {
    const value = JSON.parse(typed);
    const isDigits = typeof original === 'number' && typeof value === 'string' && isLong(value);
    if (original === null || value === null || isDigits || typeOf(value) === typeOf(original)) return { value };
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
  /** By name. `null` takes the argument out. */
  const [typed, setTyped] = useState(new Map<string, string | null>());
  const type = (name: string, text: string | null) => setTyped(new Map(typed).set(name, text));
  const proposed = new Map(Object.entries(args));
  const fields = [...new Set([...proposed.keys(), ...typed.keys()])]
    .filter((name) => typed.get(name) !== null)
    .map((name) => {
      const original = proposed.get(name) ?? null;
      const text = typed.get(name) ?? textOf(original);
      return { name, text, ...read(text, original) };
    });
  const edited = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  const changed = pretty(edited) !== pretty(args);

  return (
    <DecisionForm {...unsentIf(changed)} onSend={(form) => onApprove(edited, textIn(form, 'note'))}>
      {fields.map(({ name, text, problem }, place) => (
        <div key={name} className="argument">
          <Field label={visible(name)} problem={problem}>
            <textarea
              ref={place === 0 || !proposed.has(name) ? focusOnMount : undefined}
              className="code fitted"
              rows={1}
              spellCheck={false}
              aria-invalid={Boolean(problem)}
              value={text}
              onChange={({ target }) => type(name, target.value)}
            />
          </Field>
          <IconButton icon={Trash2} label={`Remove ${visible(name)}`} onClick={() => type(name, null)} />
        </div>
      ))}
      <NewArgument taken={fields.map(({ name }) => name)} onAdd={(name) => type(name, '')} />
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
    </DecisionForm>
  );
}

function NewArgument({ taken, onAdd }: { taken: string[]; onAdd(name: string): void }) {
  const [text, setText] = useState('');
  const name = text.trim();
  const isFree = name !== '' && !taken.includes(name);
  function add(event: SyntheticEvent): void {
    event.preventDefault();
    // The form would take Enter, with Ctrl, for its own.
    event.stopPropagation();
    if (!isFree) return;
    onAdd(name);
    setText('');
  }
  return (
    <div className="field-row">
      <Field label="Name of another argument">
        <input
          className="code"
          autoComplete="off"
          autoCapitalize="off"
          value={text}
          onChange={({ target }) => setText(target.value)}
          onKeyDown={(event) => event.key === 'Enter' && add(event)}
        />
      </Field>
      <Button icon={Plus} disabled={!isFree} onClick={add}>
        Add
      </Button>
    </div>
  );
}
