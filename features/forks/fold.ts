// A fork takes over a transcript, its evidence and masks, and what has been done.
import { noteActed, settle } from '../../core/fold/calls.ts';
import { addEvidence, periodOf } from '../../core/fold/evidence.ts';
import { pageAt, resultPage } from '../../core/prompt/text.ts';
import type { Call } from '../../core/session/call.ts';
import type { ManifestTool } from '../../core/session/manifest.ts';
import { noteMarks } from '../../core/session/masks.ts';
import type { Folds } from '../../core/session/rulebook.ts';
import { slice } from '../../core/session/rulebook.ts';
import type { Session } from '../../core/session/state.ts';
import { callOf, must, nextLabel, specOf, statementKey } from '../../core/session/state.ts';
import type { Turn } from '../../core/session/turn.ts';
import { givesHearsay } from '../../core/types/tool.ts';
import type { EffectElsewhere, Inheritance } from './events.ts';
import { say } from './wording.ts';

/** A call of another session. It has no label if it may or may not have happened. */
export interface Inherited {
  origin: string;
  call: Call;
  /** The transcript has no result of it. */
  isElsewhere: boolean;
}

interface ForkState {
  family?: string;
  /** By the call's id in this session. */
  inherited: Map<string, Inherited>;
  /** Tells the model of the effects that its transcript lacks. */
  note?: Session['notes'][number];
  /** What the first turn has behind it already. */
  resumed?: Pick<Turn, 'message' | 'calls'>;
}

export const forkOf = slice<ForkState>('forks', () => ({ inherited: new Map() }));

function inheritTranscript(session: Session, data: Inheritance, seq: number): void {
  const { masks } = session;
  masks.dictionary.add(data.masking);
  for (const { message, written, page, quotes } of data.messages) {
    session.messages.push(message);
    if (message.role === 'tool') session.wireIds.add(message.callId);
    if (written) masks.written.set(message, written);
    if (page) masks.pages.set(message, page);
    if (quotes) masks.quoting.add(message);
  }
  for (const { text, shown = [text], marked, ...item } of data.evidence) {
    addEvidence(session, { ...item, seq }, text);
    must(session.evidence.get(item.label), item.label).shown = new Set(shown);
    if (marked) masks.marked.set(item.label, marked);
  }
  for (const line of data.conversation) session.conversation.push({ role: 'earlier', ...line });
  session.notes.push(...(data.notes ?? []));
  session.imported = data.imported.map((each) => ({ ...each, seq }));
  session.labelsUsed = data.labelsUsed;
  session.primed = new Map(Object.entries(data.primed));
  session.forActor = data.forActor;
  session.files = [...data.files];
}

function inheritFacts(session: Session, { statements, conflicts, stages }: Inheritance): void {
  for (const { statedAt, ...fact } of statements) {
    const key = statementKey(fact);
    session.statements.set(key, [
      ...(session.statements.get(key) ?? []),
      { ...fact, ...periodOf(fact, statedAt ?? 0) },
    ]);
  }
  for (const conflict of conflicts) session.conflicts.set(conflict.id, { ...conflict, open: true });
  session.stagesPassed = new Set(stages);
}

/** They count for `requires`, for rules on `calls` and for what a reply may report, as the session's own would. */
function inheritCalls(session: Session, data: Inheritance, seq: number): Call[] {
  const specs = new Map(data.tools.map((spec) => [spec.name, spec as unknown as ManifestTool]));
  const { inherited } = forkOf(session);
  const total = data.calls.length + data.elsewhere.length;

  function add({ origin, tool, args, raw }: Omit<EffectElsewhere, 'shown'>, label: string, isElsewhere: boolean): Call {
    const spec = must(specs.get(tool), tool);
    const id = `call_${seq}_${inherited.size}`;
    // Between 0 and 1, so that they keep their order and come before any event of this session.
    const cause = (inherited.size + 1) / (total + 1);
    const call: Call = {
      ...{ id, turnId: '', wire: { id, name: spec.alias }, status: 'settled', failures: 0 },
      ...{ tool, label, args, raw, spec, cause },
      result: label ? { text: '', isError: false } : undefined,
    };
    if (spec.tier !== 'read') noteActed(session, call, cause);
    inherited.set(id, { origin, call, isElsewhere });
    session.calls.set(id, call);
    if (label && !givesHearsay(spec)) session.succeeded.set(tool, [...(session.succeeded.get(tool) ?? []), call]);
    return call;
  }

  const inTurn = data.calls.flatMap((each) => {
    const call = add(each, each.label, false);
    return each.inTurn ? call : [];
  });
  for (const effect of data.elsewhere) {
    const { tool, args, result } = effect;
    const call = add(effect, result === undefined ? '' : nextLabel(session), true);
    noteMarks(session, specOf(call).private, JSON.stringify(args));
    if (result === undefined) continue;
    session.labelsUsed += 1;
    const kind = givesHearsay(specOf(call)) ? 'input' : 'tool_result';
    addEvidence(session, { label: call.label, kind, seq, tool, args }, result, '');
    session.masks.marked.set(call.label, noteMarks(session, specOf(call).private, result));
  }
  return inTurn;
}

function tellOfEffects(session: Session, elsewhere: EffectElsewhere[]): void {
  if (elsewhere.length === 0) return;
  session.stagesPassed.clear();
  const fork = forkOf(session);
  fork.note = (words) => {
    const lines = elsewhere.map(({ tool, shown, result }) =>
      say(words, result === undefined ? 'fork.inDoubt' : 'fork.done', { tool, args: shown }),
    );
    return say(words, 'fork.elsewhere', { calls: lines.join('\n') });
  };
  session.notes.push(fork.note);
}

export const folds = {
  'agent.forked'(session, { data, seq }) {
    inheritTranscript(session, data, seq);
    inheritFacts(session, data);
    const calls = inheritCalls(session, data, seq);
    tellOfEffects(session, data.elsewhere);
    for (const director of data.directors) session.directors.add(director);
    Object.assign(session.budget, data.budget, { byTool: new Map(Object.entries(data.spentByTool)) });

    const fork = forkOf(session);
    fork.family = data.family;
    const message = session.messages[data.resumes ?? -1];
    if (message?.role === 'user') fork.resumed = { message, calls };
  },

  'agent.message_received'(session) {
    if (session.identity.forkOf && session.turns.size === 1)
      Object.assign(must(session.lastTurn, 'turn'), forkOf(session).resumed);
  },

  'agent.effect_recalled'(session, { data }) {
    const earlier = must(
      [...forkOf(session).inherited.values()].find(({ origin }) => origin === data.origin),
      data.origin,
    );
    const { tool, label, args, raw, spec } = earlier.call;
    const { text, shown } = must(session.evidence.get(label), label);
    const [start, end] = pageAt(text, 0);
    shown.add(text.slice(start, end));
    earlier.isElsewhere = false;
    const call = Object.assign(callOf(session, data.callId), {
      tool,
      label,
      args,
      raw,
      spec,
      recalled: true,
    } satisfies Partial<Call>);
    const told = `${resultPage(session, label, text, 0)}\n${say(session, 'fork.recalled')}`;
    settle(session, call, { text: told, isError: false, page: { label, start, end } });
  },
} satisfies Partial<Folds>;
