import { useMutation } from '@tanstack/react-query';
import { GitFork } from 'lucide-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import type { NewFork } from '../../features/forks/request.ts';
import { LIMITS } from '../../values/limits.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { useIsChild } from '../sessions/origin.tsx';
import { useSession } from '../sessions/queries.ts';
import type { Step } from '../sessions/rows.ts';
import { Button, Field, Form, textIn } from '../ui/controls.tsx';
import { Dialog, SubmitRow } from '../ui/dialog.tsx';
import { NeedsConnection } from '../ui/needs.tsx';

interface Props {
  sessionId: string;
  step: Step;
}

export function ForkFromHere({ sessionId, step }: Props) {
  const { actor } = useAccount();
  const session = useSession(sessionId).data;
  const isChild = useIsChild(sessionId, session?.parentSessionId);
  const [asking, setAsking] = useState(false);
  const isForkable = session && isChild === false && !session.drivenBy && !session.erased;
  // Before its first message, a fork has yet to take over its source's conversation.
  const isOpening = step.marks.some(({ type }) => type === 'agent.session.requested' || type === 'agent.forked');
  if (!isForkable || isOpening || !hasRole(actor, ['operator'])) return null;
  return (
    <div className="row">
      <Button onClick={() => setAsking(true)}>
        <GitFork aria-hidden /> Fork from here
      </Button>
      {asking && <ForkDialog sessionId={sessionId} step={step} onClose={() => setAsking(false)} />}
    </div>
  );
}

/** The turn that this step opens, if it does. */
const turnOpenedBy = ({ marks: [first] }: Step) =>
  first?.type === 'agent.message_received' || first?.type === 'agent.turn.started' ? first.codes.turnId : undefined;

function ForkDialog({ sessionId, step, onClose }: Props & { onClose(): void }) {
  const { api } = useAccount();
  const [, navigate] = useLocation();
  const turnId = turnOpenedBy(step);
  const fork = useMutation({
    mutationFn: (asked: NewFork) => api.sessions.fork(sessionId, asked),
    onSuccess: ({ id }) => navigate(`/sessions/${id}`),
  });

  function send(form: FormData): void {
    const [input, model, instructions] = ['input', 'model', 'instructions'].map((name) => textIn(form, name));
    const point = turnId ? { turnId } : { seq: Number(form.get('seq')) };
    if (!fork.isPending) fork.mutate({ ...point, input, model, instructions });
  }

  return (
    <Dialog title="Fork from here" onClose={onClose}>
      <p>
        A new session {turnId ? 'takes this turn again' : 'goes on from this step'}, with real tools. It repeats no
        effect by itself, and undoes none. This session stays as it is.
      </p>
      <NeedsConnection to="Forking">
        <Form onSend={send}>
          {!turnId && (
            <Field label="Go back to">
              <select name="seq">
                <option value={step.seq - 1}>Just before this step</option>
                {!step.open && <option value={step.marks.at(-1)?.seq}>Just after this step</option>}
              </select>
            </Field>
          )}
          <Field label="Another message (optional)">
            <textarea name="input" rows={3} maxLength={LIMITS.messageChars} />
          </Field>
          <Field label="Another model (optional)">
            <input name="model" placeholder="reason, or provider/model" maxLength={200} autoComplete="off" />
          </Field>
          <Field label="Instructions, in place of the agent's own (optional)">
            <textarea name="instructions" rows={3} maxLength={LIMITS.messageChars} />
          </Field>
          <SubmitRow of={fork}>Fork</SubmitRow>
        </Form>
      </NeedsConnection>
    </Dialog>
  );
}
