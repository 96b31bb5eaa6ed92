// The procedures that a session has been shown, and the one that its turn is running.
import { digestOf } from '../../values/digest.ts';
import type { JsonObject } from '../../values/json.ts';
import { tokensIn } from '../prompt/compaction.ts';
import type { Manifest } from '../session/manifest.ts';
import { type KnownProcedure, RUN_PROCEDURE } from '../session/procedures.ts';
import type { Folds } from '../session/rulebook.ts';
import { callOf, must, type Session, turnOf } from '../session/state.ts';
import type { PrimedMemory } from '../types/memory.ts';
import { say } from '../wording/index.ts';
import { restartFrom } from './context.ts';
import { enterPhase } from './phase.ts';

const isOffered = ({ recipe }: PrimedMemory) => recipe !== undefined && !recipe.values && !recipe.isPattern;

/** Lists the tool that runs a procedure, from the first turn that is shown one. */
export function withProcedureTool(session: Session, manifest: Manifest, memories: PrimedMemory[]): Manifest {
  const tool = manifest.unlisted?.find(({ name }) => name === RUN_PROCEDURE);
  if (!tool || (session.procedures.size === 0 && !memories.some(isOffered))) return manifest;
  const listed = JSON.stringify(tool);
  return {
    ...manifest,
    offered: [...manifest.offered, tool],
    unlisted: manifest.unlisted?.filter((each) => each !== tool),
    promptVersion: digestOf([manifest.promptVersion, tool]).slice(0, 16),
    promptTokens: manifest.promptTokens + tokensIn(listed),
    promptBytes: manifest.promptBytes + Buffer.byteLength(listed) + 1,
  };
}

function start(session: Session, procedure: KnownProcedure, values: JsonObject, isSure: boolean): void {
  const turn = turnOf(session);
  const wasForced = turn.callForced === true;
  turn.procedure = { ...procedure, values, isSure, wasForced, rounds: [], after: turn.modelCalls };
}

/** Starts the procedure of which the harness is sure, and names the others to the model. The best comes last, nearest the message. */
export function tellProcedures(session: Session, memories: PrimedMemory[]): void {
  const lines: string[] = [];
  for (const { id, text, recipe } of memories) {
    if (recipe?.values) start(session, { id, recipe }, recipe.values, true);
    else if (recipe?.isPattern) lines.push(text);
    else if (recipe) {
      const name = `p${session.procedures.size + 1}`;
      session.procedures.set(name, { id, recipe });
      lines.push(say(session, 'procedureLine', { name, text }));
    }
  }
  if (lines.length === 0) return;
  const picking = memories.some(isOffered) ? [say(session, 'pickProcedure', { tool: RUN_PROCEDURE })] : [];
  session.messages.push({
    role: 'user',
    kind: 'memories',
    text: [say(session, 'procedures'), ...lines.reverse(), ...picking].join('\n'),
  });
}

export const procedureFolds = {
  /** The model's own call leaves the transcript, which then reads as if it had made the procedure's. */
  'agent.procedure_chosen'(session, { data: { callId, name, values } }) {
    callOf(session, callId).deferred = true;
    start(session, must(session.procedures.get(name), name), values, false);
  },

  /** No model has been called in the session, so the turn starts again, with nothing of the attempt to mislead it. */
  'agent.procedure_missed'(session, { seq }) {
    const turn = turnOf(session);
    for (const { label } of turn.calls) {
      const item = session.evidence.get(label);
      if (item) item.isGuidance = true;
    }
    restartFrom(session, session.messages.slice(0, session.messages.indexOf(must(turn.message, 'message'))));
    const { succeeded, stagesPassed, statements } = session;
    for (const each of [succeeded, stagesPassed, statements, turn.tally.failuresInARow]) each.clear();
    turn.missed = [...(turn.missed ?? []), must(turn.procedure, 'procedure')];
    turn.procedure = turn.message = undefined;
    turn.round = [];
    turn.calls = [];
    turn.refusedRounds = turn.setbacks.refusedRounds = turn.setbacks.failedRounds = 0;
    enterPhase(turn, 'prime', seq);
  },
} satisfies Partial<Folds>;
