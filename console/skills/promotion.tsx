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
  const { name, version, status, evaluation, proposedBy, fallback, steps } = begun ?? skill;
  const overtaken = status !== skill.status || evaluation?.id !== skill.evaluation?.id || fallback !== skill.fallback;
  const { api, cache, actor } = useAccount();
  const refresh = () => cache.invalidateQueries({ queryKey: ['gradeboard'] });
  const step = useMutation({
    mutationFn: (take: () => Promise<unknown>) => take(),
    onSuccess() {
      setBegun(undefined);
      return refresh();
    },
    onError: () => void refresh(),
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

  const evaluate = (label: string, look?: 'primary') => (
    <NeedsRole of={['operator', 'reviewer']} to="Evaluating it">
      <div className="row">
        <Button look={look} disabled={disabled} onClick={() => step.mutate(() => api.skills.evaluate(name, version))}>
          {label}
        </Button>
        {look && hasRole(actor, ['reviewer']) && reject}
      </div>
    </NeedsRole>
  );
  const afresh = (why: string, look?: 'primary') => (
    <>
      <Notice>{why}</Notice>
      {evaluate('Evaluate it again', look)}
    </>
  );

  function next(): ReactNode {
    if (status === 'evaluating') {
      return (
        <>
          <p className="working">Running its scenarios</p>
          {evaluate('Start over')}
        </>
      );
    }
    const last = steps.at(-1);
    if (status === 'proposed' && last?.type === 'interrupted')
      return afresh(`Its evaluation did not finish. ${last.note}`, 'primary');
    if (status === 'proposed') return evaluate('Evaluate', 'primary');
    if (status === 'failed') return evaluate('Evaluate it again', 'primary');
    if (status === 'demoted' || status === 'superseded')
      return afresh('To put this version back in force, evaluate it, approve it and promote it.');
    if (skill.isStale) return afresh('The bundles in force have changed since it was evaluated.', 'primary');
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
        {fallback === null && (
          <label className="notice warn">
            <input type="checkbox" required />
            <span className="prose">
              <strong>I accept that this unloads {name}.</strong> There is no earlier version to return to, so its
              prompt, guardrails, tool list and budgets stop applying. To load it again takes an evaluation and an
              approval.
            </span>
          </label>
        )}
        <Field label={fallback === null ? 'To unload it, say why' : `To return to version ${fallback}, say why`}>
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
