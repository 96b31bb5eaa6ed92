// One version of a bundle: what it changes and how it did, and only after that the next step.
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { Link } from 'wouter';
import type { Client } from '../../client/index.ts';
import type { SkillBundle } from '../../features/skills/bundle.ts';
import type { SkillEvaluation, SkillVersion } from '../../features/skills/views.ts';
import { useAccount } from '../data/account.ts';
import { WHILE_RUNNING_MS } from '../evals/run.tsx';
import { useAddress } from '../ui/address.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { Diff } from '../ui/diff.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { counted, percent, words } from '../ui/format.ts';
import { Detail, Facts, Section } from '../ui/layout.tsx';
import { Loaded, Notice } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';
import { pretty, Text } from '../ui/value.tsx';
import { Promotion } from './promotion.tsx';

const versionOf = (api: Client, name: string, version: number, status?: string) => ({
  queryKey: ['gradeboard', 'skill', name, version, status],
  queryFn: () => api.skills.version(name, version),
});

export function SkillDetail({ name, onClose }: { name: string; onClose(): void }) {
  const { api } = useAccount();
  const address = useAddress();
  const query = useQuery({
    queryKey: ['gradeboard', 'skill', name],
    queryFn: () => api.skills.get(name),
    refetchInterval: ({ state }) =>
      state.data?.versions.some(({ status }) => status === 'evaluating') ? WHILE_RUNNING_MS : false,
  });
  // A version that is proposed meanwhile is listed, and does not replace the one being read.
  const [first, setFirst] = useState<{ name: string; version: number }>();
  if (query.data && first?.name !== name) setFirst({ name, version: query.data.latest.version });
  const wanted = address.get('version') ?? `${first?.version}`;
  return (
    <Detail title={name} onClose={onClose}>
      <Loaded query={query}>
        {({ versions, active }) => {
          const shown = versions.find(({ version }) => `${version}` === wanted);
          return (
            <>
              <div className="card">
                {versions.map(({ version, status, score, proposedBy, proposedAt }) => (
                  <Link
                    key={version}
                    href={address.href({ version: `${version}` })}
                    replace
                    className="line"
                    aria-current={version === shown?.version}
                  >
                    <strong>Version {version}</strong>
                    <span className="grow soft">{score !== null && percent(score)}</span>
                    <small className="wide-only">
                      {proposedBy}, <Ago at={proposedAt} />
                    </small>
                    <Status of={status} />
                  </Link>
                ))}
              </div>
              {shown ? (
                <Version key={shown.version} {...shown} inForce={active?.version} />
              ) : (
                <Notice tone="warn">There is no version {wanted}.</Notice>
              )}
            </>
          );
        }}
      </Loaded>
    </Detail>
  );
}

/** The version in force is compared with the one that it replaced, and any other with the one that it would replace. */
function baseOf({ version, fallback, evaluation }: SkillVersion, inForce: number | undefined): number | null {
  if (inForce !== undefined) return inForce === version ? fallback : inForce;
  const last = evaluation?.baseline ?? version;
  return last === version ? version - 1 || null : last;
}

function Version({
  name,
  version,
  status,
  inForce,
}: Pick<SkillVersion, 'name' | 'version' | 'status'> & { inForce?: number }) {
  const query = useQuery({ ...versionOf(useAccount().api, name, version, status), placeholderData: keepPreviousData });
  return (
    <Loaded query={query}>
      {(skill) => (
        <>
          <Text>{skill.description}</Text>
          <Facts
            across
            of={{
              Score: skill.score !== null && percent(skill.score),
              'Must reach': percent(skill.threshold),
              'In production':
                skill.production.score !== null &&
                `${percent(skill.production.score)} of ${counted(skill.production.sessions, 'session')}`,
            }}
          />
          <Changes skill={skill} base={baseOf(skill, inForce)} />
          {skill.evaluation && <Evaluation evaluation={skill.evaluation} />}
          <Promotion skill={skill} />
          <Section title="History">
            <ol className="walk">
              {skill.steps.map(({ seq, type, actor, at, note }) => (
                <li key={seq} className="prose">
                  <strong>{words(type)}</strong> by {actor}{' '}
                  <small>
                    <Ago at={at} />
                  </small>
                  {note && <span className="block soft">{note}</span>}
                </li>
              ))}
            </ol>
          </Section>
        </>
      )}
    </Loaded>
  );
}

function Changes({ skill: { name, version, bundle }, base }: { skill: SkillVersion; base: number | null }) {
  const query = useQuery({ ...versionOf(useAccount().api, name, base ?? version), enabled: base !== null });
  if (base === null) return <Contents after={bundle} version={version} />;
  return <Loaded query={query}>{(earlier) => <Contents before={earlier} after={bundle} version={version} />}</Loaded>;
}

function partsOf({ prompt, files, scenarios, ...settings }: SkillBundle): Map<string, string> {
  const named = Object.entries(files).map(([path, text]) => [`File ${path}`, text] as const);
  return new Map([['Prompt', prompt], ['Settings', pretty(settings)], ['Scenarios', pretty(scenarios)], ...named]);
}

function Contents({ before, after, version }: { before?: SkillVersion; after: SkillBundle; version: number }) {
  const [old, next] = [before ? partsOf(before.bundle) : new Map<string, string>(), partsOf(after)];
  const changed = [...new Set([...next.keys(), ...old.keys()])].filter((part) => old.get(part) !== next.get(part));
  return (
    <Section
      title={before ? `Changes from version ${before.version}` : 'Contents'}
      aside={before && <Status of={before.status} />}
    >
      {changed.length === 0 && <p className="muted">None.</p>}
      {changed.map((part) => (
        <div key={part} className="card">
          <Disclosure summary={<strong>{part}</strong>} open={Boolean(before) || part === 'Prompt'}>
            {before ? (
              <Diff
                before={old.get(part) ?? ''}
                after={next.get(part) ?? ''}
                names={[`Version ${before.version}`, `Version ${version}`]}
              />
            ) : (
              <Text code>{next.get(part) ?? ''}</Text>
            )}
          </Disclosure>
        </div>
      ))}
    </Section>
  );
}

function Evaluation({ evaluation: { refusals, scenarios, run } }: { evaluation: SkillEvaluation }) {
  return (
    <Section title="Evaluation" aside={run && <Link href={`/gradeboard/runs/${run}`}>Each reply</Link>}>
      {refusals.map((refusal) => (
        <Notice key={refusal} tone="warn">
          {refusal}
        </Notice>
      ))}
      {scenarios.length === 0 ? (
        <p className="muted">It has no scenarios.</p>
      ) : (
        <ul className="card">
          {scenarios
            .toSorted((a, b) => Number(a.passed) - Number(b.passed))
            .map(({ skill, name, origin, passed, passedBefore, problems }) => (
              <li key={[skill, name, origin].join()} className="line">
                <span className="grow">
                  {name}{' '}
                  {origin !== 'own' && (
                    <small>{origin === 'other' ? `of ${skill}` : `as it was before it was ${origin}`}</small>
                  )}
                  <small className="block prose">{problems.join('\n')}</small>
                </span>
                {passedBefore === !passed && <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'Fixed' : 'Broke'}</Badge>}
                <Status of={passed ? 'passed' : 'failed'} />
              </li>
            ))}
        </ul>
      )}
    </Section>
  );
}
