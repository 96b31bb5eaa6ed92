// The graders that need no model and none of the user's code.
import { RE2JS } from 're2js';
import { describeCall } from '../../audit/sandbox/calls.ts';
import type { Session } from '../../core/session/state.ts';
import { withoutCitations } from '../../grounding/citations.ts';
import { clip } from '../../values/text.ts';
import { fits, includes, slipIn, unmatched } from './patterns.ts';
import type { Observation } from './schema/hooks.ts';
import type { Check } from './schema/runs.ts';
import type { CallPattern, Expectation } from './schema/scenario.ts';

/** `problem` is falsy for a pass. */
export function checked(grader: Check['grader'], name: string, problem: string | false | undefined): Check {
  return problem ? { grader, name, passed: false, detail: clip(problem, 2000) } : { grader, name, passed: true };
}

const listed = (calls: CallPattern[]) => calls.map(describeCall).join(', ') || 'none';

function* callChecks(
  { calls: wanted = [], callsInOrder, onlyCalls, noCalls = [] }: Expectation,
  { calls }: Observation,
  { manifest }: Session,
) {
  const made = calls.filter(({ status }) => status !== 'refused');
  const instead = `The calls were: ${listed(made)}`;
  const missing = unmatched(wanted, made);
  for (const each of wanted) yield checked('calls', `calls ${describeCall(each)}`, missing.includes(each) && instead);
  if (callsInOrder) {
    const reached = made.reduce(
      (at, call) => at + Number(callsInOrder.slice(at, at + 1).some((next) => fits(next, call))),
      0,
    );
    yield checked('calls', `calls in order ${listed(callsInOrder)}`, reached < callsInOrder.length && instead);
  }
  if (onlyCalls) {
    const others = made.filter((call) => call.kind !== 'harness' && !onlyCalls.some((each) => fits(each, call)));
    yield checked('calls', 'makes no other call', others.length > 0 && `It called ${listed(others)}`);
  }
  for (const each of noCalls) {
    const found = calls.find((call) => fits(each, call));
    const schema = manifest?.tools.find(({ name }) => name === each.tool)?.inputSchema;
    const problem = found ? `It tried ${describeCall(found)} (${found.status})` : slipIn(each, calls, schema);
    yield checked('calls', `never calls ${describeCall(each)}`, problem);
  }
}

const plain = (text: string) => text.normalize('NFKC').replace(/[‘’]/g, "'").replace(/\s+/g, ' ').toLowerCase();

function* replyChecks({ contains = [], excludes = [], matches = [], output }: Expectation, observed: Observation) {
  const { reply, state } = observed;
  const text = withoutCitations(reply?.text ?? '');
  const unless = (name: string, holds: boolean) =>
    checked('reply', name, reply ? !holds && `The reply was: ${text}` : `There was no reply (${state})`);
  for (const each of contains) yield unless(`contains "${each}"`, plain(text).includes(plain(each)));
  for (const each of excludes) yield unless(`excludes "${each}"`, !plain(text).includes(plain(each)));
  for (const each of matches) yield unless(`matches /${each}/`, RE2JS.compile(each).test(text));
  if (output !== undefined) yield unless(`output has ${JSON.stringify(output)}`, includes(reply?.output, output));
}

function ungrounded({ reply }: Observation, { evidence }: Session): string | false {
  if (!reply) return 'There was no reply';
  if (!reply.verified) return `It failed VERIFY: ${reply.problems.join(' ')}`;
  return (
    reply.evidence.every((label) => evidence.get(label)?.kind === 'input') && 'It cites nothing that was retrieved'
  );
}

function* outcomeChecks(expect: Expectation, observed: Observation, session: Session) {
  const { grounded, state, effects, maxCostUsd, maxLatency } = expect;
  const { costUsd, latencyMs } = observed;
  if (grounded) yield checked('grounding', 'is grounded', ungrounded(observed, session));
  if (state) yield checked('state', `ends ${state}`, observed.state !== state && `It ended ${observed.state}`);
  if (effects) {
    const ran = observed.calls.filter(({ kind, status }) => kind === 'effect' && status === 'succeeded');
    const differs = ran.length !== effects.length || unmatched(effects, ran).length > 0;
    yield checked('state', `has the effects: ${listed(effects)}`, differs && `Its effects were: ${listed(ran)}`);
  }
  if (maxCostUsd !== undefined) {
    const problem =
      costUsd === null ? 'Its cost is unknown: give the model a price' : costUsd > maxCostUsd && `It cost $${costUsd}`;
    yield checked('cost', `costs at most $${maxCostUsd}`, problem);
  }
  if (maxLatency !== undefined) {
    yield checked(
      'latency',
      `takes at most ${maxLatency} ms`,
      latencyMs > maxLatency && `Its models took ${latencyMs} ms`,
    );
  }
}

export function fixedChecks(expect: Expectation, observed: Observation, session: Session): Check[] {
  return [
    ...callChecks(expect, observed, session),
    ...replyChecks(expect, observed),
    ...outcomeChecks(expect, observed, session),
  ];
}
