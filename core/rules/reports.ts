// What a reply reports as done must have run. The judge says what it reports, and the log says what ran.

import { placeOf } from '../../grounding/index.ts';
import type { Draft } from '../events/index.ts';
import { effectsIn } from '../prompt/judge-request.ts';
import type { Call } from '../session/call.ts';
import type { ManifestTool } from '../session/manifest.ts';
import { type Session, turnOf } from '../session/state.ts';
import { ANY_CHANGE } from '../types/questions.ts';
import type { Reply } from '../types/resources.ts';
import { isRecord, recordRows, recordsOf, textsOf } from './attribution.ts';
import { idsIn } from './look-up.ts';
import { asksForAction, demand, type Findings, isQuestion, type Review } from './review.ts';

/** How many records the judge is shown, to see whether what is reported happened elsewhere, and how many ids it is asked about. */
const MAX = { records: 3, ids: 5 };
const SOME_CHANGE = 'a change, such as to a booking, an order, a payment or an account';

/** Whether a call's effect ran. A proposal that waits in the background also has a result, which does not count. */
function tookEffect({ evidence }: Session, { spec, label, result }: Call): boolean {
  const { kind, args } = evidence.get(label) ?? {};
  return (
    spec !== undefined && spec.tier !== 'read' && result?.isError === false && args !== undefined && kind !== 'proposal'
  );
}

/** The turn's calls, and the background call whose outcome started the turn. */
function callsOfTurn(session: Session, { calls, outcomeOf = '' } = turnOf(session)): Call[] {
  const outcome = session.calls.get(outcomeOf);
  return outcome ? [outcome, ...calls] : calls;
}

/** The effects that ran in a turn, by default the open one, and those of its children. */
export function effectsOfTurn(session: Session, turn = turnOf(session)): Reply['effects'] {
  return callsOfTurn(session, turn).flatMap((call) => {
    const tools = call.child ? (call.child.effects ?? []) : tookEffect(session, call) ? [call.tool] : [];
    return tools.map((tool) => ({ tool, callId: call.id, ...(call.recalled && { recalled: true as const }) }));
  });
}

/** Takes the open turn out of the transcript. The model must still know what it did in it. */
export const withdrawal = (session: Session): Draft => ({
  type: 'agent.turn.withdrawn',
  data: { turnId: turnOf(session).id, effects: effectsOfTurn(session).map(({ tool }) => tool) },
});

/** The names of all effects that have run in the session. */
export function effectsOfSession(session: Session): string[] {
  return [...session.calls.values()].flatMap(
    (call) => call.child?.effects ?? (tookEffect(session, call) ? call.tool : []),
  );
}

export function* falseReports(review: Review): Findings {
  const { session } = review;
  const names = (yield* demand(review, { kind: 'actions' })) ?? [];
  if (names.length === 0) return;
  const ran = effectsOfSession(session);
  const ranNow = effectsOfTurn(session).map(({ tool }) => tool);
  const isTried = ({ alias }: ManifestTool) =>
    callsOfTurn(session).some(({ wire, deferred }) => wire.name === alias && !deferred);
  // A run in an earlier turn does not count if the tool was called again in this turn, and failed or is waiting.
  const hasRun = (tool: ManifestTool) => ranNow.includes(tool.name) || (ran.includes(tool.name) && !isTried(tool));
  const named = effectsIn(session).filter(({ name }) => names.includes(name));
  for (const tool of named.filter(hasRun)) if (yield* reportedForOthers(review, tool)) return;

  // A weak judge takes one real change for several. So where the reply has one, each further action needs a firmer yes.
  let hasRealChange = ranNow.length > 0 || named.some(hasRun);
  const suspects: ManifestTool[] = [];
  for (const tool of named.filter((each) => !hasRun(each))) {
    const about = actionOf(tool);
    if (!(yield* demand(review, { kind: hasRealChange && !isTried(tool) ? 'also' : 'done', about }))) continue;
    if (yield* isShown(review, about)) hasRealChange = true;
    else suspects.push(tool);
  }
  for (const tool of suspects) {
    if (!hasRealChange || isTried(tool) || (yield* demand(review, { kind: 'also', about: actionOf(tool) })))
      return yield* unperformed(review, tool, isTried(tool));
  }
  // The reply may report a change that no tool makes. An earlier turn's effect explains that, if this turn called none.
  if (!names.includes(ANY_CHANGE) || hasRealChange || (ran.length > 0 && turnOf(session).tally.writes === 0)) return;
  if (!(yield* demand(review, { kind: 'done', about: SOME_CHANGE }))) return;
  // Most records show some change, so they must also support what the reply says.
  if (
    (yield* isShown(review, SOME_CHANGE)) &&
    (yield* demand(review, { kind: 'holds', labels: lookUpsFor(review) })) === 'true'
  )
    return;
  yield {
    code: 'unperformed_action',
    message: 'It reports a change, but no such action has run. Say what did happen.',
  };
}

const actionOf = ({ name, description }: ManifestTool) =>
  `${name.replaceAll('_', ' ')} (${description.split('\n', 1)[0]})`;

/** The labels of the records to show the judge: those that the reply cites, and then the newest. */
function lookUpsFor({ session, claims }: Review): string[] {
  const isLookUp = (label: string) => isRecord(session, label) && session.evidence.get(label)?.kind !== 'proposal';
  const candidates = new Set([
    ...claims.flatMap(({ evidence }) => evidence),
    ...recordsOf(session).slice(0, MAX.records),
  ]);
  return [...candidates].filter(isLookUp).slice(0, MAX.records);
}

/** Whether a look-up found this done. The judge is not shown the reply, which it would believe. */
function* isShown(review: Review, about: string): Findings<boolean> {
  const labels = lookUpsFor(review);
  return labels.length > 0 && (yield* demand(review, { kind: 'shown', labels, about })) === true;
}

function* unperformed(review: Review, { name, alias }: ManifestTool, isTried: boolean): Findings {
  if (!isTried && (yield* asksForAction(review))) {
    const message = `You have not called ${alias}. Answer with only that call, and write no text before it. Only if the request or your instructions forbid it, say why.`;
    return yield { code: 'unperformed_action', message, retracts: true, isFinal: true };
  }
  yield {
    code: 'unperformed_action',
    message: `It reports ${name} as done, but that has not run. Say what did happen.`,
  };
}

/** Finds a reply that reports a tool as done for an id, such as a second booking, that the tool never ran for. */
function* reportedForOthers(review: Review, tool: ManifestTool): Findings<boolean> {
  const { session, sentences, text } = review;
  const calls = session.succeeded.get(tool.name) ?? [];
  const keys = new Set(calls.flatMap(({ args }) => Object.keys(args)));
  const seen = [
    ...[...session.calls.values()].flatMap(({ args }) => Object.entries(args)),
    ...recordRows(session, recordsOf(session)).flatMap(({ cells }) => [...cells]),
  ];
  const alike = new Set(seen.flatMap(([key, value]) => (keys.has(key) ? String(value) : [])));
  const done = calls.flatMap(({ label }) => textsOf(session, label)).join('\n');
  const ids = new Set(idsIn(text).map((id) => id.text.replace(/^#/, '')));
  for (const id of [...ids]
    .filter((each) => (alike.has(each) || alike.has(`#${each}`)) && placeOf(done, each) < 0)
    .slice(0, MAX.ids)) {
    const said = sentences.flatMap((each) => (placeOf(each.text, id) >= 0 && !isQuestion(each.text) ? each.text : []));
    const about = `${actionOf(tool)} for ${id}`;
    if (said.length === 0 || !(yield* demand(review, { kind: 'done', about, text: said.join(' ') }))) continue;
    if (yield* isShown(review, about)) continue;
    yield {
      code: 'unperformed_action',
      message: `It reports ${tool.name} as done for ${id}, but that has not run. Say what did happen.`,
    };
    return true;
  }
  return false;
}
