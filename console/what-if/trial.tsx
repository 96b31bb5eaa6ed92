import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import type { LetThrough, ReviewedTool, WhatIf } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { reasonText } from '../review/wording.ts';
import { useAddress } from '../ui/address.ts';
import { Button, Field, Form, textIn } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { counted, visible } from '../ui/format.ts';
import { Detail, Facts, Section, Tile } from '../ui/layout.tsx';
import { Failure, Notice, Skeleton } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { pretty, Value } from '../ui/value.tsx';

export const ruleText = ({ rule }: ReviewedTool) => rule ?? (rule === null ? 'No rule' : 'The tool is gone');

export function Trial({ of, onClose }: { of: ReviewedTool; onClose(): void }) {
  const { api } = useAccount();
  const address = useAddress();
  const rule = address.get('rule');
  const trial = useQuery({
    queryKey: ['auto-approval', of.tool, rule],
    queryFn: () => api.autoApproval.whatIf({ tool: of.tool, rule: rule ?? '' }),
    enabled: rule !== undefined,
    // Each trial reads up to a thousand sessions.
    refetchOnWindowFocus: false,
  });
  function tryRule(form: FormData): void {
    const typed = textIn(form, 'rule');
    if (typed && typed === rule) void trial.refetch();
    else address.set({ rule: typed });
  }
  return (
    <Detail title={of.tool} onClose={onClose}>
      <Facts across of={{ 'Latest proposals': of.proposals, 'Approved by a rule': of.byRule, Reviewed: of.reviewed }} />
      <Facts of={{ "Today's rule": of.rule ? <code>{of.rule}</code> : ruleText(of) }} />
      <Form onSend={tryRule}>
        <Field label="Auto-approval rule to try">
          <textarea
            name="rule"
            className="code"
            rows={3}
            required
            spellCheck={false}
            placeholder="args.cents <= 5000"
            defaultValue={rule ?? of.rule ?? ''}
          />
        </Field>
        <div className="row">
          <Button type="submit" look="primary">
            Try it
          </Button>
          <small>This changes nothing. To adopt a rule, set autoApprove in the config.</small>
        </div>
      </Form>
      <Failure of={trial.error} />
      {trial.isPaused && <Notice>This is tried when the connection is back.</Notice>}
      {trial.isFetching ? <Skeleton /> : trial.data && !trial.error && <Result of={trial.data} />}
    </Detail>
  );
}

function Result({ of }: { of: WhatIf }) {
  const { proposals, skipped, reviewed, saved, added, undecided, held, error, letThrough } = of;
  const reasons = Object.entries(held).map(([reason, count]) => [reasonText(reason), count]);
  return (
    <>
      <Section title={`On ${counted(proposals, 'proposal')}`}>
        <div className="tiles" role="status">
          <Tile name="Reviews saved" value={saved} note={`of ${reviewed}`} />
          <Tile name="Let through" value={letThrough.length} note="rejected or edited" />
          <Tile name="Reviews added" value={added} note="that a rule approved" />
        </div>
      </Section>
      {error && <Notice tone="warn">{visible(error)}</Notice>}
      {skipped > 0 && <Notice tone="warn">{counted(skipped, 'more proposal')} could not be read in time.</Notice>}
      {undecided > 0 && <Notice>It would also have approved {undecided} that nobody decided.</Notice>}
      {reasons.length > 0 && (
        <Section title="It would have held">
          <Facts across of={Object.fromEntries(reasons)} />
        </Section>
      )}
      {letThrough.length > 0 && (
        <Section title="It would have let these through">
          {letThrough.map((each) => (
            <Mistake key={each.id} of={each} />
          ))}
        </Section>
      )}
    </>
  );
}

function Mistake({ of: { id, createdAt, verdict, by, reason, args, editedTo } }: { of: LetThrough }) {
  return (
    <div className="card padded stack">
      <p className="row">
        <Link href={`/review/${id}`} className="grow">
          {verdict === 'edited' ? 'Edited' : 'Rejected'} by {by.join(', ')}
        </Link>
        <Ago at={createdAt} />
      </p>
      {reason && <p>“{visible(reason)}”</p>}
      {editedTo ? (
        <Diff before={pretty(args)} after={pretty(editedTo)} names={['The agent proposed', 'Edited']} />
      ) : (
        <Value of={args} />
      )}
    </div>
  );
}
