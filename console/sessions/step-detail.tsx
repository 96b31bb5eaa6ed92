import { useQuery } from '@tanstack/react-query';
import { Link } from 'wouter';
import type { Mark, SessionEvent } from '../../client/index.ts';
import { ofFeatures } from '../app/features.ts';
import { useAccount } from '../data/account.ts';
import { Badge } from '../ui/badge.tsx';
import { Id } from '../ui/controls.tsx';
import { dollars, moment, span, words } from '../ui/format.ts';
import { Detail, Facts, Section } from '../ui/layout.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { parsed, pretty, Text, useJsonToggle, Value } from '../ui/value.tsx';
import type { Placed } from './axis.ts';
import { SessionLink } from './link.tsx';
import { eventAt } from './queries.ts';
import { SentRequest } from './sent-request.tsx';

/** A call that has failed for days has an event for each attempt. */
const SHOWN_EVENTS = 20;

export function StepDetail({ sessionId, step, onClose }: { sessionId: string; step: Placed; onClose(): void }) {
  const { marks, flag, costUsd } = step;
  const { toggle, asJson } = useJsonToggle();
  const failure = step.open ? marks.findLast(({ type }) => type.endsWith('_failed')) : undefined;
  const proposalId = marks.flatMap(({ codes }) => ('proposalId' in codes && codes.proposalId) || [])[0];
  const childId = marks.flatMap(({ codes }) => ('childId' in codes && codes.childId) || [])[0];
  const request = marks.findLast(({ type }) => type === 'agent.model_requested');
  const wait = failure && 'retryAfterMs' in failure.codes && failure.codes.retryAfterMs;
  return (
    <Detail
      title={step.title}
      aside={
        <>
          {flag && <Badge tone={flag.tone}>{flag.text}</Badge>}
          {toggle}
        </>
      }
      onClose={onClose}
    >
      <Facts
        across
        of={{
          At: moment(marks[0]?.at ?? ''),
          Agent: step.agent,
          Took: !step.open && step.durationMs > 0 && span(step.durationMs),
          Tokens: step.tokens?.toLocaleString('en'),
          Cost: typeof costUsd === 'number' && dollars(costUsd),
          'Child session': childId && <SessionLink id={childId} tab="timeline" />,
          Proposal: proposalId && <Link href={`/review/${proposalId}`}>Open in Review</Link>,
        }}
      />
      {ofFeatures('stepActions').map((Action, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the list is fixed at build time
        <Action key={index} sessionId={sessionId} step={step} />
      ))}
      {failure && (
        <Notice tone="warn">
          <strong>Attempt {step.retries} failed</strong> at {moment(failure.at)}, and another follows
          {wait ? ` after ${span(wait)}` : ''}. {failure.excerpt}
        </Notice>
      )}
      {request && <SentRequest sessionId={sessionId} seq={request.seq} />}
      {marks.length > SHOWN_EVENTS && (
        <Notice>
          These are the last {SHOWN_EVENTS} of its {marks.length} events.
        </Notice>
      )}
      {marks.slice(-SHOWN_EVENTS).map((mark) => (
        <EventView key={mark.seq} sessionId={sessionId} mark={mark} asJson={asJson} />
      ))}
    </Detail>
  );
}

function EventView({ sessionId, mark, asJson }: { sessionId: string; mark: Mark; asJson: boolean }) {
  const query = useQuery(eventAt(useAccount().api, sessionId, mark.seq));
  return (
    <Section
      title={mark.type}
      aside={
        <small>
          Event {mark.seq}
          {query.data?.erased && ', its text erased'}
        </small>
      }
    >
      <Loaded query={query}>
        {(event) =>
          event && (
            <>
              <div className="card padded">
                {asJson ? <Text code>{pretty(event)}</Text> : <Formatted event={event} />}
              </div>
              {event.signature && !asJson && (
                <Facts of={{ Signature: <Id value={event.signature} label="the signature" /> }} />
              )}
            </>
          )
        }
      </Loaded>
    </Section>
  );
}

/** What only a machine needs. The JSON view has it. */
const PLUMBING = new Set(['turnId', 'callId', 'request', 'nonce', 'checks', 'manifestId']);

function Formatted({ event }: { event: SessionEvent }) {
  if (event.type === 'agent.context_primed' && event.data.memories?.length > 0) {
    const { memories, ...rest } = event.data;
    return (
      <div className="stack">
        {memories.map(({ id, label, kind, text }) => (
          <div key={label}>
            <p className="row tight">
              <span className="citation">{label}</span> <Link href={`/memory/${id}`}>{words(kind)}</Link>
            </p>
            <Text>{text}</Text>
          </div>
        ))}
        <Fields of={rest} />
      </div>
    );
  }
  if (event.type === 'agent.tool_returned')
    return <Fields of={{ ...event.data, text: parsed(event.data.text ?? '') }} />;
  return Object.keys(event.data).length > 0 ? <Fields of={event.data} /> : <Fields of={{ hash: event.hash }} />;
}

function Fields({ of }: { of: object }) {
  const isEmpty = (value: unknown) => value === null || (Array.isArray(value) && value.length === 0);
  const shown = Object.entries(of).filter(([name, value]) => !PLUMBING.has(name) && !isEmpty(value));
  return shown.length > 0 ? <Value of={Object.fromEntries(shown)} /> : <span className="muted">Nothing more.</span>;
}
