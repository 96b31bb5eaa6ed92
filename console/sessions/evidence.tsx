// A piece of evidence, and the walk back through what it rests on.

import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { Evidence, TracedEvidence } from '../../client/index.ts';
import { sourceOf } from '../../resources/pieces.ts';
import { inline } from '../../values/text.ts';
import { SessionFile } from '../files/file.tsx';
import { Badge } from '../ui/badge.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { clockOf, gist, moment, span, visible } from '../ui/format.ts';
import { Loaded, Notice } from '../ui/states.tsx';
import { parsed, Value } from '../ui/value.tsx';
import { useEvidence } from './queries.ts';

const KINDS: Record<Evidence['kind'], string> = {
  input: 'Message',
  memory: 'Memory',
  tool_result: 'Result',
  supplied_result: 'Result supplied by a person',
  calculation: 'Calculation',
  proposal: 'Proposal',
};

interface CardProps {
  sessionId: string;
  evidence: Evidence;
  note?: string;
  reveal?: object;
}

export function EvidenceCard({ sessionId, evidence, note, reveal }: CardProps) {
  const { label, kind, tool, args, source, excerpt } = evidence;
  const summary = (
    <>
      <span className="citation">{label}</span>
      <span className="grow">
        <span className="ellipsis">
          <strong>{source ? visible(sourceOf(source)) : (tool ?? KINDS[kind])}</strong>{' '}
          <span className="soft">{args && visible(inline(args))}</span>
        </span>
        <small className="ellipsis">{gist(excerpt)}</small>
      </span>
      {kind === 'supplied_result' && <Badge tone="warn">Supplied</Badge>}
      {note && <Badge>{note}</Badge>}
    </>
  );
  return (
    <Disclosure summary={summary} reveal={reveal}>
      <EvidenceTrace sessionId={sessionId} label={label} />
    </Disclosure>
  );
}

export function EvidenceTrace({ sessionId, label }: { sessionId: string; label: string }) {
  return (
    <Loaded query={useEvidence(sessionId, label)}>
      {(traced) => (
        <>
          <div className="card padded sunken">
            <Value of={parsed(traced.text)} />
          </div>
          {traced.source && <SessionFile key={label} sessionId={sessionId} file={traced.source} />}
          {traced.truncated && <Notice>This is only its start. The timeline has it whole.</Notice>}
          <div className="section">
            <h3>Where it came from</h3>
            <Origin sessionId={sessionId} traced={traced} />
          </div>
        </>
      )}
    </Loaded>
  );
}

function Origin({ sessionId, traced }: { sessionId: string; traced: TracedEvidence }) {
  const { kind, tool, args, askedBy, event, seq, restsOn, memoryId, label, source } = traced;
  const asked = askedBy?.label && askedBy.label !== label && !restsOn.some((ground) => ground.label === askedBy.label);
  const grounds = asked
    ? [...restsOn, { label: askedBy.label as string, because: `${askedBy.actor} began the turn with it` }]
    : restsOn;
  return (
    <ol className="walk">
      <li>
        <p className="prose">
          <strong>{source ? 'Read from a file' : KINDS[kind]}</strong>
          {source && `, ${visible(sourceOf(source))}, in ${span(source.durationMs)}`}
          {tool && (
            <>
              {' '}
              of <code>{tool}</code>
            </>
          )}
          {args && Object.keys(args).length > 0 && <span className="soft"> with {visible(inline(args))}</span>}
          {kind === 'input' && askedBy && ` from ${askedBy.actor}`}
          {traced.said && `, said at ${clockOf(traced.said.startMs)} of the call`}
          {memoryId && (
            <>
              , <Link href={`/memory/${memoryId}`}>primed at the start of a turn</Link>
            </>
          )}
        </p>
        <small>
          <Link href={`/sessions/${sessionId}/timeline?step=${seq}`}>Event {seq}</Link> · {moment(event.at)} ·{' '}
          <code title={event.hash}>{event.hash.slice(0, 10)}</code>
        </small>
      </li>
      {grounds.map((ground) => (
        <Ground key={ground.label} sessionId={sessionId} {...ground} />
      ))}
    </ol>
  );
}

function Ground({ sessionId, label, because }: { sessionId: string; label: string; because: string }) {
  const [open, setOpen] = useState(false);
  return (
    <li>
      <button type="button" className="ground" aria-expanded={open} onClick={() => setOpen(!open)}>
        Rests on <span className="citation">{label}</span> <span className="soft">{because}</span>
        <ChevronRight aria-hidden className="chevron" />
      </button>
      {open && (
        <div className="stack">
          <EvidenceTrace sessionId={sessionId} label={label} />
        </div>
      )}
    </li>
  );
}
