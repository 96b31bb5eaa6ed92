import { useQuery } from '@tanstack/react-query';
import { Check, X } from 'lucide-react';
import { useState } from 'react';
import type { EvalRun, EvalSummary, Trial } from '../../features/evals/schema/runs.ts';
import { inline } from '../../values/text.ts';
import { useAccount } from '../data/account.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { Button } from '../ui/controls.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { counted, dollars, shortId, span, visible } from '../ui/format.ts';
import { Detail, Facts, Section } from '../ui/layout.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { Table } from '../ui/value.tsx';
import { Score } from './score.tsx';

export const WHILE_RUNNING_MS = 1500;
const TRIALS_AT_A_TIME = 100;

export const runName = ({ label, id }: EvalSummary) => label ?? `Run ${shortId(id)}`;
const points = (share: number) => `${share > 0 ? '+' : ''}${Math.round(share * 100)}`;

export function RunDetail({ id, onClose }: { id: string; onClose(): void }) {
  const { api } = useAccount();
  const query = useQuery({
    queryKey: ['gradeboard', 'run', id],
    queryFn: () => api.evals.get(id),
    refetchInterval: ({ state }) => (state.data?.verdict === 'running' ? WHILE_RUNNING_MS : false),
  });
  const { data } = query;
  return (
    <Detail title={data ? runName(data) : 'Run'} aside={data && <Status of={data.verdict} />} onClose={onClose}>
      <Loaded query={query}>{(run) => <Run run={run} />}</Loaded>
    </Detail>
  );
}

function Run({ run }: { run: EvalRun }) {
  const { comparison, progress, variants } = run;
  const [shown, setShown] = useState(TRIALS_AT_A_TIME);
  const trials = run.trials.toSorted((a, b) => Number(a.status === 'passed') - Number(b.status === 'passed'));
  return (
    <>
      <Facts
        across
        of={{
          'Run by': run.actor,
          Started: <Ago at={run.createdAt} />,
          Scenarios: run.scenarios,
          Repeats: run.repeats,
          Trials: `${progress.done} of ${progress.total}`,
        }}
      />
      {run.reason && <Notice tone="warn">{run.reason}</Notice>}
      {variants.length > 0 && (
        <div className="card padded">
          <Table label="Variants" columns={['Variant', 'Score', 'Cost', 'Median']}>
            {variants.map(({ name, models, bundles, score, costUsd, medianLatencyMs }) => (
              <tr key={name}>
                <td>
                  {name} <small className="block">{[...models, ...bundles].join(', ')}</small>
                </td>
                <td>
                  <Score of={score} />
                </td>
                <td>{costUsd === null ? 'Unpriced' : dollars(costUsd)}</td>
                <td>{span(medianLatencyMs)}</td>
              </tr>
            ))}
          </Table>
        </div>
      )}
      {comparison && (
        <Section title={`Against ${comparison.against}`}>
          <Facts
            of={{
              Difference: `${points(comparison.difference.value)} points over ${counted(comparison.paired, 'scenario')} (95%: ${points(comparison.difference.low)} to ${points(comparison.difference.high)})`,
              'Not compared': comparison.unpaired.join(', '),
              Broke: comparison.broke.join(', '),
              Fixed: comparison.fixed.join(', '),
            }}
          />
        </Section>
      )}
      {trials.length > 0 && (
        <Section title="Trials, failures first">
          <div className="card">
            {trials.slice(0, shown).map((trial) => (
              <TrialView
                key={[trial.scenario, trial.variant, trial.repeat].join()}
                trial={trial}
                named={variants.length > 1}
              />
            ))}
          </div>
          {trials.length > shown && <Button onClick={() => setShown(shown + TRIALS_AT_A_TIME)}>Show more</Button>}
        </Section>
      )}
    </>
  );
}

function TrialView({
  trial: { scenario, variant, repeat, status, error, checks, calls, reply },
  named,
}: {
  trial: Trial;
  named: boolean;
}) {
  const summary = (
    <>
      <span className="grow ellipsis">
        {scenario} <small>{[named && variant, repeat > 1 && `repeat ${repeat}`].filter(Boolean).join(', ')}</small>
      </span>
      <Status of={status} />
    </>
  );
  return (
    <Disclosure summary={summary}>
      {error && <Notice tone="warn">{error}</Notice>}
      <ul>
        {[...checks.entries()].map(([place, { name, passed, detail, judgedBy }]) => (
          <li key={place} className="check">
            {passed ? (
              <Check aria-label="Passed" role="img" />
            ) : (
              <X aria-label="Failed" role="img" className="urgent" />
            )}
            <span className="prose">
              {name} <span className="muted">{visible(detail ?? '')}</span>{' '}
              {judgedBy && <Badge>Judged by {judgedBy}</Badge>}
            </span>
          </li>
        ))}
      </ul>
      <Facts
        of={{
          Calls: calls.map((call) => visible(`${call.tool} (${inline(call.args)}): ${call.status}`)).join('; '),
          Reply: reply && <Markdown>{reply}</Markdown>,
        }}
      />
    </Disclosure>
  );
}
