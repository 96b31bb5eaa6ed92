// The whole justification, and only after it the decision.
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Link } from 'wouter';
import type { ProposalDetail } from '../../client/index.ts';
import { shownStatus } from '../../resources/undo-status.ts';
import { inline } from '../../values/text.ts';
import { useAccount } from '../data/account.ts';
import { EvidenceCard } from '../sessions/evidence.tsx';
import { SessionLink } from '../sessions/link.tsx';
import { Status } from '../ui/badge.tsx';
import { Id } from '../ui/controls.tsx';
import { Diff } from '../ui/diff.tsx';
import { visible } from '../ui/format.ts';
import { Facts, Section } from '../ui/layout.tsx';
import { CiteContext, Markdown } from '../ui/markdown.tsx';
import { Notice } from '../ui/states.tsx';
import { Ago, Countdown } from '../ui/time.tsx';
import { parsed, pretty, Unfolded, useJsonToggle, Value } from '../ui/value.tsx';
import { useEver } from '../ui/while-open.tsx';
import { Decision, isWaiting } from './decision.tsx';
import type { OnDone } from './item.tsx';
import { Outcome, Undo } from './outcome.tsx';
import { queueItem } from './queries.ts';
import { Approvals, Resolved } from './record.tsx';
import { reasonText } from './wording.ts';

export function ProposalView({
  proposal,
  barredBecause,
  onDone,
}: {
  proposal: ProposalDetail;
  barredBecause: string | null;
  onDone: OnDone;
}) {
  const { sessionId, subject, held, dryRun, provenance, edited, batchId } = proposal;
  const batch = useQuery({ ...queueItem(useAccount().api, batchId ?? ''), enabled: Boolean(batchId) }).data;
  const batchSize = batch?.kind === 'batch' ? batch.item.size : 0;
  const args = useJsonToggle();
  const [cited, setCited] = useState<{ label: string }>();
  const waits = isWaiting(proposal);
  const hasWaited = useEver(waits);
  const required = provenance.predecessors.map(({ label }) => label);
  const evidence = [
    ...new Map([...proposal.evidence, ...provenance.predecessors].map((each) => [each.label, each])).values(),
  ];

  return (
    <>
      <Facts
        across
        of={{
          Agent: proposal.agent,
          'Started by': proposal.proposedFor,
          Customer:
            subject && visible(typeof subject.name === 'string' ? `${subject.name} (${subject.id})` : subject.id),
          Session: <SessionLink id={sessionId} />,
          Batch: batchSize > 1 && <Link href={`/review/${batchId}`}>One of {batchSize.toLocaleString('en')} rows</Link>,
          Proposed: <Ago at={proposal.createdAt} />,
          Overdue: waits && proposal.overdue && (proposal.overdue === 'escalated' ? 'Escalated' : 'Announced again'),
          Deadline: waits && proposal.expiresAt && <Countdown to={proposal.expiresAt} />,
        }}
      />
      <Outcome proposal={proposal} />
      {proposal.deadLetter?.resolution && <Resolved as={proposal.deadLetter.resolution} />}
      {held && (
        <Notice tone={waits ? 'warn' : 'plain'}>
          <strong>{reasonText(held.reason)}.</strong> {visible(held.detail)}
        </Notice>
      )}
      <Section
        title={proposal.revision > 1 ? `Arguments, revision ${proposal.revision}` : 'Arguments'}
        aside={args.toggle}
      >
        <Unfolded value>{args.show(proposal.args)}</Unfolded>
      </Section>
      {edited && (
        <Section title={`Edited by ${edited.by.join(', ')}`}>
          <Diff before={pretty(edited.from)} after={pretty(proposal.args)} names={['The agent proposed', 'Edited']} />
        </Section>
      )}
      <Section title={edited ? 'Rationale, from before the edit' : 'Rationale'}>
        <CiteContext value={(label) => setCited({ label })}>
          <Markdown>{proposal.rationale || 'The agent gave none.'}</Markdown>
        </CiteContext>
      </Section>
      {dryRun && (
        <Section title={dryRun.ok ? 'Dry run' : 'Dry run, which failed'}>
          <div className="card padded">
            <Value of={parsed(dryRun.text)} />
          </div>
        </Section>
      )}
      <Section title="Evidence">
        <div className="card">
          {evidence.map((each) => (
            <EvidenceCard
              key={each.label}
              sessionId={sessionId}
              evidence={each}
              note={required.includes(each.label) ? 'Required' : undefined}
              reveal={cited?.label === each.label ? cited : undefined}
            />
          ))}
        </div>
      </Section>
      <Similar proposal={proposal} />
      <Approvals of={proposal} />
      {hasWaited && <Decision proposal={proposal} barredBecause={barredBecause} onDone={onDone} />}
      <Undo proposal={proposal} />
      <details className="fine-print">
        <summary>Model, policy and digest</summary>
        <Facts
          of={{
            Model: provenance.model,
            Policy: <Id value={provenance.policyVersion} label="the policy version" />,
            Digest: <Id value={proposal.digest} label="the digest" />,
            Proposal: <Id value={proposal.id} label="the proposal's id" />,
          }}
        />
      </details>
    </>
  );
}

function Similar({ proposal: { similar, tool } }: { proposal: ProposalDetail }) {
  return (
    <Section title="Similar proposals">
      {similar.length === 0 ? (
        <p className="muted">No other proposal of {tool} has been decided.</p>
      ) : (
        <div className="card">
          {similar.map(({ id, args, decision, createdAt, ...standing }) => (
            <Link key={id} href={`/review/${id}`} className="line">
              <Status of={shownStatus(standing)} />
              <span className="grow">
                <span className="ellipsis">{visible(inline(args))}</span>
                {decision?.reason && <small className="ellipsis">“{decision.reason}”</small>}
              </span>
              <small className="wide-only">
                {decision?.actor}, <Ago at={createdAt} />
              </small>
            </Link>
          ))}
        </div>
      )}
    </Section>
  );
}
