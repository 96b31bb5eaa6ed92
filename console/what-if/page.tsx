import { useQuery } from '@tanstack/react-query';
import { Scale } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import type { ReviewedTool } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { counted } from '../ui/format.ts';
import { Split } from '../ui/layout.tsx';
import { VirtualList } from '../ui/list.tsx';
import { NeedsRole } from '../ui/needs.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { ruleText, Trial } from './trial.tsx';

const PATH = '/gradeboard/auto-approval';
const hrefOf = ({ tool }: ReviewedTool) => `${PATH}/${encodeURIComponent(tool)}`;

export function AutoApproval({ id }: { id?: string }) {
  return (
    <NeedsRole of={['reviewer', 'auditor']} to="Trying a rule">
      <Tools name={id} />
    </NeedsRole>
  );
}

function Tools({ name }: { name?: string }) {
  const { api } = useAccount();
  const [, navigate] = useLocation();
  const query = useQuery({ queryKey: ['auto-approval'], queryFn: api.autoApproval.list });
  const tools = query.data?.items ?? [];
  const selected = tools.findIndex(({ tool }) => tool === name);
  const shown = tools[selected];
  function step(by: 1 | -1): void {
    const next = tools[selected + by];
    if (next) navigate(hrefOf(next), { replace: Boolean(name) });
  }
  return (
    <Split
      lead="list"
      detail={shown && <Trial key={name} of={shown} onClose={() => navigate(PATH)} />}
      placeholder={
        tools.length > 0 && (
          <Empty icon={Scale} title="Choose a tool">
            <p>See how many reviews another rule would have saved, and what it would have let through.</p>
          </Empty>
        )
      }
    >
      <Loaded query={query}>
        {() =>
          tools.length === 0 ? (
            <Empty icon={Scale} title="No proposals yet">
              <p>Once reviewers have decided some, you can try an auto-approval rule on them here.</p>
            </Empty>
          ) : (
            <VirtualList
              label="Tools"
              count={tools.length}
              rowHeight={84}
              selected={selected}
              onStep={step}
              row={(index) => tools[index] && <Row of={tools[index]} current={index === selected} />}
            />
          )
        }
      </Loaded>
    </Split>
  );
}

function Row({ of, current }: { of: ReviewedTool; current: boolean }) {
  return (
    <Link href={hrefOf(of)} className="item plain" aria-current={current}>
      <strong className="ellipsis">{of.tool}</strong>
      <span className="ellipsis soft">{ruleText(of)}</span>
      <small>
        {counted(of.reviewed, 'review')}: {of.rejected} rejected, {of.edited} edited
      </small>
    </Link>
  );
}
