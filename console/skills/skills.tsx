import { useQuery } from '@tanstack/react-query';
import { Package } from 'lucide-react';
import { Link, useLocation } from 'wouter';
import type { SkillSummary } from '../../features/skills/views.ts';
import { useAccount } from '../data/account.ts';
import { Status } from '../ui/badge.tsx';
import { Split } from '../ui/layout.tsx';
import { VirtualList } from '../ui/list.tsx';
import { Empty, Loaded } from '../ui/states.tsx';
import { SkillDetail } from './skill.tsx';

const PATH = '/gradeboard/skills';
const hrefOf = ({ name }: SkillSummary) => `${PATH}/${encodeURIComponent(name)}`;

export function Skills({ id: name }: { id?: string }) {
  const { api } = useAccount();
  const [, navigate] = useLocation();
  const query = useQuery({ queryKey: ['gradeboard', 'skills'], queryFn: api.skills.list });
  const skills = query.data?.items ?? [];
  const selected = skills.findIndex((skill) => skill.name === name);
  function step(by: 1 | -1): void {
    const next = skills[selected + by];
    if (next) navigate(hrefOf(next), { replace: Boolean(name) });
  }
  return (
    <Split
      lead="list"
      detail={name && <SkillDetail key={name} name={name} onClose={() => navigate(PATH)} />}
      placeholder={skills.length > 0 && <Empty icon={Package} title="Choose a skill bundle" />}
    >
      <Loaded query={query}>
        {() =>
          skills.length === 0 ? (
            <Empty icon={Package} title="No skill bundles yet">
              <p>
                Propose one with <code>npx bridle skills</code>. It is evaluated, approved and promoted here.
              </p>
            </Empty>
          ) : (
            <VirtualList
              label="Skill bundles"
              count={skills.length}
              rowHeight={84}
              selected={selected}
              onStep={step}
              row={(index) => skills[index] && <Row skill={skills[index]} current={index === selected} />}
            />
          )
        }
      </Loaded>
    </Split>
  );
}

function Row({ skill, current }: { skill: SkillSummary; current: boolean }) {
  const { name, active, latest } = skill;
  return (
    <Link href={hrefOf(skill)} className="item plain" aria-current={current}>
      <span className="row">
        <strong className="grow ellipsis">
          {name}@{latest.version}
        </strong>
        <Status of={latest.status} />
      </span>
      <span className="ellipsis soft">{latest.description}</span>
      <small>{active ? `Version ${active.version} is in force` : 'None is in force'}</small>
    </Link>
  );
}
