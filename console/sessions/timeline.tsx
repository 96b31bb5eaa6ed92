import { ChevronRight } from 'lucide-react';
import { useMemo, useState } from 'react';
import { Link } from 'wouter';
import type { Mark } from '../../client/index.ts';
import { useAddress } from '../ui/address.ts';
import { Badge } from '../ui/badge.tsx';
import { SearchBox } from '../ui/controls.tsx';
import { compact, counted, dollars, gist, span } from '../ui/format.ts';
import { Split } from '../ui/layout.tsx';
import { VirtualList } from '../ui/list.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { useNow } from '../ui/time.tsx';
import { type Placed, placeSteps } from './axis.ts';
import { type Fold, foldText, nested } from './nesting.ts';
import { useMarks } from './queries.ts';
import { StepDetail } from './step-detail.tsx';
import { stepsOf } from './steps.ts';

const COLUMNS = ['Phase', 'Step', 'Time in its turn', 'Took', 'Tokens', 'Cost'];

export function Timeline({ id }: { id: string }) {
  return <Loaded query={useMarks(id)}>{({ marks, more }) => <Steps id={id} marks={marks} more={more} />}</Loaded>;
}

function Steps({ id, marks, more }: { id: string; marks: Mark[]; more: boolean }) {
  const address = useAddress();
  const [collapseWaits, setCollapseWaits] = useState(true);
  const sought = address.get('q')?.trim().toLowerCase();
  const all = useMemo(() => placeSteps(stepsOf(marks), marks, collapseWaits), [marks, collapseWaits]);
  const steps = useMemo(
    () =>
      sought
        ? all.filter(({ phase, agent = '', title, detail, flag }) =>
            `${phase} ${agent} ${title} ${detail} ${flag?.text ?? ''}`.toLowerCase().includes(sought),
          )
        : all,
    [all, sought],
  );
  const seq = Number(address.get('step'));
  const chosen = useMemo(() => all.find((step) => step.marks.some((mark) => mark.seq === seq)), [all, seq]);
  const [opened, setOpened] = useState<Record<number, boolean>>({});
  const chosenUnder = chosen?.parent;
  const rows = useMemo(
    () => (sought ? steps : nested(steps, (of) => opened[of] ?? of === chosenUnder)),
    [steps, sought, opened, chosenUnder],
  );
  const selected = chosen ? rows.indexOf(chosen) : -1;

  function step(by: 1 | -1): void {
    const next = [rows[selected + by], rows[selected + 2 * by]].find((row) => row && 'seq' in row);
    if (next && 'seq' in next) address.set({ step: `${next.seq}` });
  }

  return (
    <Split
      lead="content"
      detail={
        chosen && <StepDetail key={chosen.seq} sessionId={id} step={chosen} onClose={() => address.set({ step: '' })} />
      }
    >
      <div className="bar filters">
        <SearchBox label="Filter steps" value={address.get('q')} onChange={(q) => address.set({ q })} />
        <label className="row tight soft wide-only">
          <input type="checkbox" checked={collapseWaits} onChange={({ target }) => setCollapseWaits(target.checked)} />
          Collapse waits
        </label>
        <span className="grow wide-only" />
        <small>
          {more
            ? `${counted(steps.length, 'step')} so far…`
            : `${counted(steps.length, 'step')}, ${counted(marks.length, 'event')}`}
        </small>
      </div>
      <div className="columns step-columns heading" aria-hidden>
        {COLUMNS.map((name) => (
          <span key={name}>{name}</span>
        ))}
      </div>
      {steps.length === 0 ? (
        <Empty title="No step matches" />
      ) : (
        <VirtualList
          label="Steps"
          count={rows.length}
          rowHeight={34}
          selected={selected}
          onStep={step}
          row={(index) => {
            const row = rows[index];
            if (row && 'calls' in row)
              return <FoldRow fold={row} onToggle={() => setOpened({ ...opened, [row.of]: !row.isOpen })} />;
            return row && <Row step={row} href={address.href({ step: `${row.seq}` })} current={index === selected} />;
          }}
        />
      )}
    </Split>
  );
}

function FoldRow({ fold, onToggle }: { fold: Fold; onToggle(): void }) {
  const troubled = fold.calls.filter(({ flag }) => flag?.tone === 'warn' || flag?.tone === 'bad');
  return (
    <button type="button" className="fold" aria-expanded={fold.isOpen} onClick={onToggle}>
      <ChevronRight aria-hidden className="chevron" />
      <span className="ellipsis">{foldText(fold)}</span>
      {[...new Set(troubled.map(({ flag }) => flag?.text))].map((text) => (
        <Badge key={text} tone="warn">
          {text}: {troubled.filter(({ flag }) => flag?.text === text).length.toLocaleString('en')}
        </Badge>
      ))}
    </button>
  );
}

function Row({ step, href, current }: { step: Placed; href: string; current: boolean }) {
  const { phase, flag, retries, open, from, to, durationMs, tokens, costUsd } = step;
  return (
    <Link href={href} className={`columns step-columns phase-${phase}`} aria-current={current}>
      <span className="phase">{phase}</span>
      <span className={step.parent === undefined ? 'row' : 'row inner'}>
        {step.agent && <span className="agent ellipsis">{step.agent}</span>}
        <strong className="ellipsis">{step.title}</strong>
        {flag && <Badge tone={flag.tone}>{flag.text}</Badge>}
        {retries > 0 && <Badge tone="warn">{open ? `Attempt ${retries + 1}` : `${retries + 1} attempts`}</Badge>}
        <span className="ellipsis soft grow">{gist(step.detail)}</span>
      </span>
      <span className="track">
        {phase !== 'input' && phase !== 'session' && (
          <i style={{ left: `${from * 100}%`, width: `${(to - from) * 100}%` }} />
        )}
      </span>
      <span className={step.slow ? 'urgent' : undefined}>
        {open ? <Running since={step.marks[0]?.at ?? ''} /> : durationMs > 0 && span(durationMs)}
      </span>
      <span>{tokens !== undefined && compact(tokens)}</span>
      <span>{costUsd === null ? 'Unpriced' : costUsd !== undefined && dollars(costUsd)}</span>
    </Link>
  );
}

function Running({ since }: { since: string }) {
  return `${span(Math.max(0, useNow() - Date.parse(since)))}…`;
}
