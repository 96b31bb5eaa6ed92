import { useState } from 'react';
import { useLocation } from 'wouter';
import { useAccount } from '../data/account.ts';
import { useKept } from '../data/kept.ts';
import { submit } from '../data/outbox.ts';
import { PickButtons, PickedFiles, usePicked } from '../files/picker.tsx';
import { Button, Field, Form, textIn } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { NeedsRole } from '../ui/needs.tsx';
import { AgentField } from './agent-field.tsx';
import { MAX_MESSAGE_CHARS, sendOnEnter } from './composer.tsx';
import { AUDIENCES } from './list.tsx';

export function NewSession({ onClose }: { onClose(): void }) {
  const account = useAccount();
  const [, navigate] = useLocation();
  const [audience, setAudience] = useState<(typeof AUDIENCES)[number]>('operator');
  const [busy, setBusy] = useState(false);
  const files = usePicked('a new session');
  const draft = useKept('draft of a new session', '');

  async function start(form: FormData): Promise<void> {
    if (busy || !files.ready) return;
    setBusy(true);
    const subjectId = textIn(form, 'subject');
    const session = {
      input: textIn(form, 'input'),
      attachments: files.attachments,
      agent: textIn(form, 'agent'),
      audience,
      subject: subjectId ? { id: subjectId } : undefined,
    };
    draft.set('');
    files.clear();
    const id = await submit(account, { type: 'start', session });
    if (id) navigate(`/sessions/${id}`, { replace: true });
    else onClose();
  }

  return (
    <Dialog title="New session" onClose={onClose}>
      <NeedsRole of={['operator']} to="Starting a session">
        <Form onSend={start}>
          <Field label="Message">
            <textarea
              name="input"
              required={files.picked.length === 0}
              rows={4}
              defaultValue={draft.get()}
              onChange={({ target }) => draft.set(target.value)}
              maxLength={MAX_MESSAGE_CHARS}
              onKeyDown={sendOnEnter}
            />
          </Field>
          <div className="field-row">
            <AgentField />
            <Field label="Audience">
              <select value={audience} onChange={({ target }) => setAudience(target.value as typeof audience)}>
                {AUDIENCES.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
            </Field>
            <Field label={audience === 'customer' ? 'Customer id' : 'Customer id (optional)'}>
              <input name="subject" required={audience === 'customer'} maxLength={200} autoComplete="off" />
            </Field>
          </div>
          <PickedFiles files={files} />
          <div className="row end">
            <PickButtons files={files} />
            <Button type="submit" look="primary" disabled={busy || !files.ready}>
              Start
            </Button>
          </div>
        </Form>
      </NeedsRole>
    </Dialog>
  );
}
