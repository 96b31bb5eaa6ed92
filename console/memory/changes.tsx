import { useMutation } from '@tanstack/react-query';
import { Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { MemoryDetail } from '../../client/index.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { Button, Field, Form, textIn } from '../ui/controls.tsx';
import { Dialog, SubmitRow } from '../ui/dialog.tsx';
import { Diff } from '../ui/diff.tsx';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Notice } from '../ui/states.tsx';
import { WhileOpen } from '../ui/while-open.tsx';

type Change = 'Correct' | 'Retract';

export function Changes({ memory }: { memory: MemoryDetail }) {
  const { actor } = useAccount();
  const [asking, setAsking] = useState<Change>();
  const isActive = memory.status === 'active';
  return (
    <NeedsRole of={['operator', 'reviewer']} to="Changing a memory">
      <div className="row">
        {hasRole(actor, ['operator']) && (
          <Button icon={Pencil} onClick={() => setAsking('Correct')}>
            {isActive ? 'Correct' : 'Bring it back'}
          </Button>
        )}
        {isActive && (
          <Button icon={Trash2} onClick={() => setAsking('Retract')}>
            Retract
          </Button>
        )}
      </div>
      {asking && <ChangeDialog memory={memory} asking={asking} onClose={() => setAsking(undefined)} />}
    </NeedsRole>
  );
}

function newsOf({ status, source, history: [last] }: MemoryDetail): string {
  const isRetracted = status === 'retracted';
  const name = (isRetracted ? last?.endedBy : source)?.name ?? 'Someone else';
  return `${name} has ${isRetracted ? 'retracted' : 'changed'} this memory since you read it.`;
}

function ChangeDialog({ memory, asking, onClose }: { memory: MemoryDetail; asking: Change; onClose(): void }) {
  const { api, cache } = useAccount();
  // A change quotes the revision that was read, never one that arrived while it was being typed.
  const [read, setRead] = useState(memory);
  const [firstText] = useState(memory.text);
  const { id, revision } = read;
  const restore = read.status === 'retracted';
  const refresh = () => cache.invalidateQueries({ queryKey: ['memory'] });
  const change = useMutation({
    mutationFn(form: FormData) {
      const reason = textIn(form, 'reason');
      return asking === 'Correct'
        ? api.memories.correct(id, { text: `${form.get('text')}`, reason, revision, restore })
        : api.memories.retract(id, { reason, revision });
    },
    onSuccess: () => refresh().then(onClose),
    onError: () => void refresh(),
  });
  const overtaken = !change.isPending && !change.isSuccess && revision !== memory.revision;
  function catchUp(): void {
    change.reset();
    setRead(memory);
  }
  const toSave = restore ? 'Save it, and bring it back' : 'Save the correction';

  return (
    <Dialog title={`${asking} this memory`} onClose={onClose}>
      <WhileOpen lost={overtaken && newsOf(memory)} action={<Button onClick={catchUp}>I have read the change</Button>}>
        <Form onSend={change.mutate}>
          <NeedsConnection to="Changing a memory">
            {asking === 'Retract' && <p>No agent will recall it again. It stays in its history.</p>}
            {asking === 'Correct' && restore && (
              <Notice tone="warn">It has been retracted. Once you save it, agents recall it again.</Notice>
            )}
            {asking === 'Correct' && (
              <Field label="Text">
                <textarea name="text" rows={6} required defaultValue={firstText} />
              </Field>
            )}
            <Field label="Reason (optional)">
              <input name="reason" maxLength={2000} autoComplete="off" />
            </Field>
            <SubmitRow
              of={{ isPending: change.isPending, error: overtaken ? null : change.error }}
              look={asking === 'Correct' ? 'primary' : 'danger'}
            >
              {asking === 'Correct' ? toSave : 'Retract it'}
            </SubmitRow>
          </NeedsConnection>
        </Form>
      </WhileOpen>
      {overtaken && read.text !== memory.text && (
        <Diff before={read.text} after={memory.text} names={['Before', 'Now']} />
      )}
    </Dialog>
  );
}
