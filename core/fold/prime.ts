// PRIME: a turn adopts a manifest, and its input joins the transcript.

import { unescapeJson } from '../../privacy/segments.ts';
import { HARNESS_ACTOR } from '../events/index.ts';
import { tokensIn } from '../prompt/compaction.ts';
import { aboutActor, labelled, momentLine, primedMemories, textOfSubject } from '../prompt/text.ts';
import type { Manifest } from '../session/manifest.ts';
import { noteMarks, notePage, startPrefix } from '../session/masks.ts';
import type { Folds } from '../session/rulebook.ts';
import type { Session } from '../session/state.ts';
import { callOf, manifestOf, must, nextLabel, turnOf } from '../session/state.ts';
import type { Turn } from '../session/turn.ts';
import type { PrimedMemory } from '../types/memory.ts';
import type { Moment } from '../types/moment.ts';
import { say } from '../wording/index.ts';
import { addEvidence } from './evidence.ts';
import { enterPhase, startActing } from './phase.ts';
import { tellProcedures, withProcedureTool } from './procedures.ts';
import { tellNotes } from './turns.ts';

/** Gives the line above a turn's input, and marks the subject's name as private, since a detector might miss it. */
function introduce(session: Session, moment: Moment): string {
  const { subject } = session.identity;
  const name = textOfSubject(subject, 'name');
  if (name) noteMarks(session, [{ kind: 'PERSON', value: name }], '');
  return momentLine(session, moment, subject);
}

/** The manifest with what only this turn has. Those parts stay in events, where they can be erased. */
function manifestForTurn(stored: Manifest, { outputSchema }: Turn, instructions: string | undefined): Manifest {
  const manifest = outputSchema ? { ...stored, outputSchema } : stored;
  if (!instructions) return manifest;
  const after = (text: string) => (text ? `${instructions}\n\n${text}` : instructions);
  return {
    ...manifest,
    instructions: after(manifest.instructions),
    system: after(manifest.system),
    promptTokens: manifest.promptTokens + tokensIn(instructions),
    promptBytes: manifest.promptBytes + Buffer.byteLength(`${instructions}\n\n`),
    // The prompt's passages are cached by this array.
    offered: [...manifest.offered],
  };
}

/** What the user said counts as input. What an assistant said supports nothing. */
function tellImported(session: Session): void {
  if (session.imported.length > 0) session.messages.push({ role: 'user', text: say(session, 'imported') });
  for (const { from, text, label, seq } of session.imported.splice(0)) {
    const parts = [{ type: 'text', text } as const];
    session.messages.push(
      from === 'user' ? { role: 'user', text } : { role: 'assistant', origin: HARNESS_ACTOR, parts },
    );
    if (label) addEvidence(session, { label, kind: 'input', seq }, text);
  }
}

function tellMemories(session: Session, memories: PrimedMemory[], seq: number): void {
  for (const { id, label, text, from, kind: about, said, recipe, private: marks = [] } of memories) {
    noteMarks(session, marks, '');
    session.labelsUsed += 1;
    if (recipe?.values) continue;
    session.primed.set(id, text);
    // A memory of what a person or a model said counts only as input: being remembered makes it no better evidence.
    const kind = from === 'api' || from === 'tool' ? 'memory' : 'input';
    addEvidence(
      session,
      { label, kind, seq, memoryId: id, isGuidance: about === 'schema' || about === 'procedure' },
      text,
    );
    if (said) session.evidence.get(label)?.shown.add(said.local);
  }
  const quoted = memories.filter(({ recipe }) => !recipe);
  if (quoted.length > 0)
    session.messages.push({ role: 'user', kind: 'memories', text: primedMemories(session, quoted) });
  tellProcedures(session, memories);
}

function tellInput(session: Session, turn: Turn, moment: Moment | undefined): void {
  const lines = [
    ...(moment ? [introduce(session, moment)] : []),
    manifestOf(session).labelsInput === false ? turn.input : labelled(must(turn.label, 'input label'), turn.input),
    ...(turn.outputSchema ? [say(session, 'outputSchema', { schema: JSON.stringify(turn.outputSchema) })] : []),
  ];
  turn.message = { role: 'user', text: lines.join('\n') };
  if (turn.isEvent) session.masks.quoting.add(turn.message);
  session.messages.push(turn.message);
  if (turn.outcomeOf) notePage(session, turn.message, callOf(session, turn.outcomeOf).result);
  const { masks } = session;
  if (masks.inTask && turn.label) {
    const at = turn.message.text.indexOf(turn.input, moment ? lines[0]?.length : 0);
    masks.pages.set(turn.message, { label: turn.label, start: 0, end: turn.input.length, at });
    masks.marked.set(turn.label, masks.inTask);
    masks.inTask = undefined;
  }
  session.files.push(...(turn.attachments ?? []));
}

function repeatInput(session: Session, turn: Turn): void {
  const message = { ...must(turn.message, 'message') };
  if (turn.isEvent) session.masks.quoting.add(message);
  session.messages.push(message);
  if (turn.outcomeOf) notePage(session, message, callOf(session, turn.outcomeOf).result);
}

export const primeFolds = {
  'agent.history_imported'(session, { data: { earlier }, at, seq }) {
    for (const each of earlier) {
      const label = each.from === 'user' ? nextLabel(session) : undefined;
      if (label) session.labelsUsed += 1;
      session.imported.push({ ...each, label, seq });
      session.conversation.push({ role: 'earlier', at, ...each });
    }
  },

  'agent.context_primed'(session, { data, seq }, manifests) {
    const turn = turnOf(session);
    const before = session.manifest;
    const adopted = session.rulebook.features.reduce(
      (each, { adopt }) => adopt?.(session, each, data) ?? each,
      manifestForTurn(manifests(data.manifestId), turn, data.instructions),
    );
    const manifest = withProcedureTool(session, adopted, data.memories);
    if (before && (before.promptVersion !== manifest.promptVersion || before.system !== manifest.system)) {
      startPrefix(session, session.messages);
    }
    session.manifest = manifest;
    if (data.blocked !== undefined) {
      if (data.blockedOver === 'history') session.imported = [];
      if (data.blockedOver === 'instructions') turn.failure = 'instructions';
      return enterPhase(turn, 'blocked', seq);
    }

    tellImported(session);
    tellNotes(session);
    session.forActor ??= data.forActor ?? null;
    if (data.forActor) session.messages.push({ role: 'user', text: aboutActor(session, data.forActor) });
    tellMemories(session, data.memories, seq);

    // Only now, past the guardrails, does the input reach the model or the pool.
    const shown = turn.isEvent ? unescapeJson(turn.input) : turn.input;
    addEvidence(session, { label: must(turn.label, 'input label'), kind: 'input', seq: turn.seq }, turn.input, shown);
    turn.primed = data.memories;
    turn.moment = data.moment?.local;
    turn.isResumed = turn.message !== undefined;
    if (!turn.isResumed) tellInput(session, turn, data.moment);
    if (turn.handOffs.length > 0)
      session.messages.push({ role: 'user', text: say(session, 'handedOff', { agent: session.agent }) });
    startActing(session, seq);
    // An agent with its own loop hears only what follows the last call.
    if (turn.isResumed && turn.driver.loop) repeatInput(session, turn);
  },
} satisfies Partial<Folds>;
