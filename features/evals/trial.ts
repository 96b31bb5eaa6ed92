// One scenario, played once and graded.
import type { Services } from '../../activities/step.ts';
import { describeCall } from '../../audit/sandbox/calls.ts';
import type { Sandbox } from '../../audit/sandbox/session.ts';
import { NO_USAGE } from '../../core/session/state.ts';
import { BridleError } from '../../values/errors.ts';
import { checked, fixedChecks } from './graders.ts';
import { askFunction, conflictChecks, hookChecks } from './hooks.ts';
import { judge } from './judge.ts';
import { observe } from './observe.ts';
import { gradingOf } from './options.ts';
import { type Cast, play } from './play.ts';
import type { Observation } from './schema/hooks.ts';
import type { Check, Trial } from './schema/runs.ts';
import { type Expectation, type Scenario, turnsOf } from './schema/scenario.ts';

export interface Tried extends Omit<Trial, 'variant' | 'repeat'> {
  /** Those that answered. */
  models: string[];
}

interface Stretch {
  turn: number | undefined;
  expect: Expectation;
  observed: Observation;
}

/** A failure that is not the agent's, such as a provider that is down, gives a trial with the status `error`. */
export async function runTrial(services: Services, cast: Cast, scenario: Scenario): Promise<Tried> {
  const tried: Tried = {
    ...{ scenario: scenario.name, status: 'error', checks: [], state: null, reply: null, calls: [] },
    ...{ costUsd: 0, judgeCostUsd: 0, latencyMs: 0, models: [] },
  };
  const stretches: Stretch[] = [];
  let atLastLook = NO_USAGE;
  const look = ({ session, events }: Sandbox, since: number, turn?: number) => {
    const expect = (turn === undefined ? scenario : turnsOf(scenario)[turn - 1])?.expect ?? {};
    const observed = observe(scenario.name, session, events.slice(since), turn === undefined ? NO_USAGE : atLastLook);
    atLastLook = { ...session.usage };
    stretches.push({ turn, expect, observed });
    tried.checks.push(...fixedChecks(expect, observed, session).map((check) => ({ ...check, turn })));
    if (turn && observed.state === 'cut_short' && !expect.state && scenario.expect?.state !== 'cut_short')
      tried.checks.push({ ...checked('state', 'is not cut short', 'A limit refused one of its calls'), turn });
    return observed;
  };
  try {
    const sandbox = await play(services, cast, scenario, (now, since) => look(now, since, stretches.length + 1));
    const { state, reply, calls, costUsd, latencyMs } = look(sandbox, 0);
    Object.assign(tried, { state, reply: reply?.text ?? null, costUsd, latencyMs } satisfies Partial<Tried>);
    tried.calls = calls.map(({ tool, args, status }) => ({ tool, args, status }));
    tried.models = [...sandbox.session.versions.keys()].filter((key) => key.includes('/'));
    if (sandbox.unanswered) {
      const detail = `It called ${describeCall(sandbox.unanswered)}, which the scenario's tools do not answer`;
      tried.checks.unshift(checked('script', 'makes only scripted calls', detail));
    } else {
      for (const stretch of stretches) await askOthers(services, cast, sandbox, stretch, tried);
    }
    const about = { ...cast.profile, sessionId: sandbox.ref.id, subject: scenario.subject, scenario: scenario.name };
    tried.checks.push(
      ...(await hookChecks(gradingOf(cast.agent).hooks, about, sandbox.events)),
      ...conflictChecks(sandbox.events, { ended: state === 'failed' && !sandbox.unanswered }),
    );
    return { ...tried, status: tried.checks.every(({ passed }) => passed) ? 'passed' : 'failed' };
  } catch (error) {
    if (!(error instanceof BridleError)) throw error;
    return { ...tried, error: error.message };
  }
}

/** The user's functions, and the judge. */
async function askOthers(services: Services, cast: Cast, sandbox: Sandbox, stretch: Stretch, tried: Tried) {
  const { turn, expect, observed } = stretch;
  const add = (check: Check) => tried.checks.push({ ...check, turn });
  for (const name of expect.graders ?? []) {
    const check = await askFunction('function', name, () =>
      gradingOf(cast.agent).graders[name]?.(structuredClone(observed)),
    );
    add(check ?? checked('function', name, 'It must return true, false or a reason'));
  }
  for (const statement of expect.judge ?? []) {
    const soFar = sandbox.events.slice(0, observed.events.at(-1)?.seq);
    const { check, costUsd } = await judge(services, cast, sandbox.session, soFar, statement);
    tried.judgeCostUsd += costUsd;
    add(check);
  }
}
