import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { SkillVersion } from '../../features/skills/views.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { Button, DecisionForm, Field, textIn } from '../ui/controls.tsx';
import { Section } from '../ui/layout.tsx';
import { NeedsConnection, NeedsRole, SwitchActor } from '../ui/needs.tsx';
import { Failure, Notice } from '../ui/states.tsx';
import { WhileOpen } from '../ui/while-open.tsx';

/** Offers the steps that the version's status allows. */
export function Promotion({ skill }: { skill: SkillVersion }) {
  // A form belongs to the state in which it was begun.
  const [begun, setBegun] = useState<SkillVersion>();
  const begin = () => setBegun(begun ?? skill);
  const { name, version, status, evaluation, proposedBy } = begun ?? skill;
  const overtaken = status !== skill.status || evaluation?.id !== skill.evaluation?.id;
  const { api, cache, actor } = useAccount();
  const step = useMutation({
    mutationFn: (take: () => Promise<unknown>) => take(),
    onSuccess: () => setBegun(undefined),
    onSettled: () => cache.invalidateQueries({ queryKey: ['gradeboard'] }),
  });
  const disabled = step.isPending;
  const forReviewer = (to: string, control: ReactNode) => (
    <NeedsRole of={['reviewer']} to={to}>
      {control}
    </NeedsRole>
  );
  const reject = (
    <Button
      disabled={disabled}
      onClick={() => step.mutate(() => api.skills.decide(name, version, { decision: 'reject' }))}
    >
      Reject
    </Button>
  );

  function next(): ReactNode {
    if (status === 'evaluating') return <p className="working">Running its scenarios</p>;
    if (status === 'proposed' || status === 'failed') {
      return (
        <NeedsRole of={['operator', 'reviewer']} to="Evaluating it">
          <div className="row">
            <Button
              look="primary"
              disabled={disabled}
              onClick={() => step.mutate(() => api.skills.evaluate(name, version))}
            >
              Evaluate
            </Button>
            {hasRole(actor, ['reviewer']) && reject}
          </div>
        </NeedsRole>
      );
    }
    if (status === 'passed' && actor.id === proposedBy) {
      return (
        <Notice action={<SwitchActor to={(other) => other.id !== proposedBy && hasRole(other, ['reviewer'])} />}>
          Someone other than its proposer must approve it.
        </Notice>
      );
    }
    if (status === 'passed' && evaluation) {
      const approval = {
        decision: 'approve' as const,
        evaluation: evaluation.id,
        acknowledge: evaluation.warnings.map(({ code }) => code),
      };
      return forReviewer(
        'Approving it',
        <DecisionForm
          key={evaluation.id}
          onFocus={begin}
          onSend={(form) =>
            step.mutate(() => api.skills.decide(name, version, { ...approval, reason: textIn(form, 'reason') }))
          }
        >
          {evaluation.warnings.map(({ code, detail }) => (
            <label key={code + detail} className="notice warn">
              <input type="checkbox" required />
              <span className="prose">
                <strong>I accept this.</strong> {detail}
              </span>
            </label>
          ))}
          <Field label="Note for the record (optional)">
            <input name="reason" maxLength={2000} autoComplete="off" />
          </Field>
          <div className="row">
            <Button type="submit" look="primary" disabled={disabled}>
              Approve
            </Button>
            {reject}
          </div>
        </DecisionForm>,
      );
    }
    if (status === 'approved') {
      return forReviewer(
        'Promoting it',
        <div className="row wrap">
          <Button
            look="primary"
            disabled={disabled}
            onClick={() => step.mutate(() => api.skills.promote(name, version))}
          >
            Promote
          </Button>
          <span className="soft">It is in force from each session's next turn.</span>
        </div>,
      );
    }
    if (status !== 'active') return null;
    return forReviewer(
      'Demoting it',
      <DecisionForm
        onFocus={begin}
        onSend={(form) => step.mutate(() => api.skills.demote(name, version, { reason: textIn(form, 'reason') ?? '' }))}
      >
        <Field label="To return to the last good version, say why">
          <input name="reason" required maxLength={2000} autoComplete="off" />
        </Field>
        <div className="row">
          <Button type="submit" disabled={disabled}>
            Demote
          </Button>
        </div>
      </DecisionForm>,
    );
  }

  const control = next();
  return (
    control && (
      <Section title="Next step">
        <WhileOpen
          lost={overtaken && `This version has moved on, and is now ${skill.status}.`}
          action={<Button onClick={() => setBegun(undefined)}>Show its next step</Button>}
        >
          <NeedsConnection to="This step">{control}</NeedsConnection>
        </WhileOpen>
        <Failure of={step.error} />
      </Section>
    )
  );
}
