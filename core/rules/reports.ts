// What a reply reports as done must have run. The judge says what it reports, and the log says what ran.
import { placeOf } from '../grounding/index.ts';
import { ANY_CHANGE } from '../judge/questions.ts';
import { effectsIn } from '../judge/request.ts';
import type { ManifestTool } from '../manifest.ts';
import { type Call, type Session, turnOf } from '../state.ts';
import { isRecord, recordRows, recordsOf, textsOf } from './attribution.ts';
import { idsIn } from './look-up.ts';
import { asksForAction, demand, type Findings, isQuestion, type Review } from './review.ts';

/** How many records the judge is shown, to see whether what is reported happened elsewhere, and how many ids it is asked about. */
const MAX = { records: 3, ids: 5 };

const hasRun = ({ evidence }: Session, { spec, label, result }: Call) =>
  spec?.tier !== 'read' && spec !== undefined && result?.isError === false && evidence.get(label)?.args !== undefined;

/** With the call whose outcome started the turn. */
function callsOfTurn(session: Session): Call[] {
  const { calls, outcomeOf = '' } = turnOf(session);
  const outcome = session.calls.get(outcomeOf);
  return outcome ? [outcome, ...calls] : calls;
}

/** The effects that ran in the open turn, those of its children too. */
export function effectsOfTurn(session: Session): { tool: string; callId: string }[] {
  return callsOfTurn(session).flatMap((call) => {
    const tools = call.child ? (call.child.effects ?? []) : hasRun(session, call) ? [call.tool] : [];
    return tools.map((tool) => ({ tool, callId: call.id }));
  });
}

/** The names of all effects that have run in the session. */
export function effectsOfSession(session: Session): string[] {
  return [...session.calls.values()].flatMap((call) => call.child?.effects ?? (hasRun(session, call) ? call.tool : []));
}

export function* falseReports(review: Review): Findings {
  const { session } = review;
  const named = (yield* demand(review, { kind: 'actions' })) ?? [];
  if (named.length === 0) return;
  const ran = effectsOfSession(session);
  const ranNow = effectsOfTurn(session).map(({ tool }) => tool);
  for (const tool of effectsIn(session).filter(({ name }) => named.includes(name))) {
    const isTried = callsOfTurn(session).some(({ wire, deferred }) => wire.name === tool.alias && !deferred);
    // What ran in an earlier turn is no excuse for a call that has failed or waits in this one.
    if (ranNow.includes(tool.name) || (ran.includes(tool.name) && !isTried)) {
      if (yield* reportedForOthers(review, tool)) return;
    } else if (yield* isUnfounded(review, actionOf(tool))) return yield* unperformed(review, tool, isTried);
  }
  // A judge may take one action for another, or the agent may have no tool for it.
  const isOpen =
    ran.length === 0 || (named.length === 1 && named[0] === ANY_CHANGE && ranNow.length === 0 && hasAskedAnew(session));
  if (isOpen && (yield* isUnfounded(review, 'a change, such as to a booking, an order, a payment or an account'))) {
    yield {
      code: 'unperformed_action',
      message: 'It reports a change, but no such action has run. Say what did happen.',
    };
  }
}

/** Whether an effect was called in this turn, so that the reply is about that one. */
const hasAskedAnew = (session: Session) => turnOf(session).tally.writes > 0;

const actionOf = ({ name, description }: ManifestTool) =>
  `${name.replaceAll('_', ' ')} (${description.split('\n', 1)[0]})`;

/** Whether the reply says that this is done, though no look-up found it so. */
function* isUnfounded(review: Review, about: string, text?: string): Findings<boolean> {
  if (!(yield* demand(review, { kind: 'done', about, text }))) return false;
  const { session, claims } = review;
  const isLookUp = (label: string) => isRecord(session, label) && session.evidence.get(label)?.kind !== 'proposal';
  const candidates = new Set([
    ...claims.flatMap(({ evidence }) => evidence),
    ...recordsOf(session).slice(0, MAX.records),
  ]);
  const labels = [...candidates].filter(isLookUp).slice(0, MAX.records);
  return labels.length === 0 || (yield* demand(review, { kind: 'shown', labels, text })) !== 'true';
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

/** The tool ran for one booking, and the reply reports it for another too. */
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
    if (said.length === 0 || !(yield* isUnfounded(review, `${actionOf(tool)} for ${id}`, said.join(' ')))) continue;
    yield {
      code: 'unperformed_action',
      message: `It reports ${tool.name} as done for ${id}, but that has not run. Say what did happen.`,
    };
    return true;
  }
  return false;
}
