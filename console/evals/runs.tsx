import { useInfiniteQuery } from '@tanstack/react-query';
import { FlaskConical } from 'lucide-react';
import { useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { EvalSummary } from '../../features/evals/schema/runs.ts';
import { useAccount } from '../data/account.ts';
import { Status } from '../ui/badge.tsx';
import { counted, percent } from '../ui/format.ts';
import { Split } from '../ui/layout.tsx';
import { BY_CURSOR, usePages, VirtualList } from '../ui/list.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { RunDetail, runName, WHILE_RUNNING_MS } from './run.tsx';

const PATH = '/gradeboard/runs';

export function Runs({ id }: { id?: string }) {
  const { api } = useAccount();
  const [, navigate] = useLocation();
  const query = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['gradeboard', 'runs'],
    queryFn: ({ pageParam: cursor }) => api.evals.list({ cursor }),
    refetchInterval: ({ state }) =>
      state.data?.pages[0]?.items.some(({ verdict }) => verdict === 'running') ? WHILE_RUNNING_MS : false,
  });
  const [lastShown, setLastShown] = useState(0);
  const runs = usePages(query, lastShown);
  const selected = runs.findIndex((run) => run.id === id);
  return (
    <Split
      lead="list"
      detail={id && <RunDetail key={id} id={id} onClose={() => navigate(PATH)} />}
      placeholder={runs.length > 0 && <Empty icon={FlaskConical} title="Choose a run" />}
    >
      <Loaded query={query}>
        {() =>
          runs.length === 0 ? (
            <Empty icon={FlaskConical} title="No runs yet">
              <p>
                <code>npx bridle eval</code> runs your scenarios in a sandbox.
              </p>
            </Empty>
          ) : (
            <VirtualList
              label="Runs"
              count={runs.length}
              rowHeight={64}
              selected={selected}
              onStep={(by) =>
                runs[selected + by] && navigate(`${PATH}/${runs[selected + by]?.id}`, { replace: Boolean(id) })
              }
              onRange={(_, last) => setLastShown(last)}
              row={(index) => runs[index] && <Row run={runs[index]} current={index === selected} />}
            />
          )
        }
      </Loaded>
    </Split>
  );
}

function Row({ run, current }: { run: EvalSummary; current: boolean }) {
  const score = run.variants.at(-1)?.score;
  return (
    <Link href={`${PATH}/${run.id}`} className="item plain" aria-current={current}>
      <span className="row">
        <strong className="grow ellipsis">{runName(run)}</strong>
        <Status of={run.verdict} />
      </span>
      <small className="row">
        <span className="grow ellipsis">
          {score
            ? `${percent(score.value)} of ${counted(run.scenarios, 'scenario')}`
            : `${run.progress.done} of ${counted(run.progress.total, 'trial')}`}
        </span>
        <Ago at={run.createdAt} />
      </small>
    </Link>
  );
}
