import type { SessionEvent, Usage } from '../../client/index.ts';
import { originOfMemory } from '../../core/prompt/text.ts';
import { TODAY } from '../../core/wording/index.ts';
import { follow } from '../follower.ts';
import { bold, dim, oneLine } from '../text.ts';
import { usageView } from '../views/session.ts';
import { createTranscript } from '../views/transcript.ts';
import type { Stage } from './play.ts';

/** One question, in a session of its own. */
export interface Asking {
  sessionId: string;
  primed: SessionEvent<'agent.context_primed'>['data']['memories'];
  /** It ended in a verified reply that cites a tool's result. */
  answered: boolean;
  usage: Usage;
}

export interface Learning {
  first: Asking;
  second: Asking;
}

const MEMORY_CHARS = 200;

export async function playLearning(stage: Stage): Promise<Learning> {
  return {
    first: await ask(stage, 'In a new session, the operator looks for a pattern', 'Which trucks have been too warm?'),
    second: await ask(
      stage,
      'In another, the question comes again in other words',
      'Show me the loads that went over their temperature limit.',
    ),
  };
}

async function ask({ harness, output, signal }: Stage, heading: string, input: string): Promise<Asking> {
  const { operator } = harness.clients;
  output.narrate([bold(heading), '\n\n']);
  const { id } = await operator.sessions.create({ input });
  const transcript = createTranscript(output.narrate);
  const primed: Asking['primed'] = [];
  const follower = follow(operator, id, (frame) => {
    transcript(frame);
    if (frame.type !== 'agent.context_primed') return;
    primed.push(...frame.data.memories);
    const notes = frame.data.memories.map(
      (memory) =>
        `primed with [${memory.label}] (${originOfMemory(TODAY, memory)}) ${oneLine(memory.text, MEMORY_CHARS)}`,
    );
    for (const note of notes.length > 0 ? notes : ['primed with nothing']) output.narrate(['  ', dim(note), '\n']);
  });
  signal.addEventListener('abort', follower.stop);
  const { reply, usage } = await follower.catchUp().finally(follower.stop);
  signal.throwIfAborted();
  await operator.sessions.close(id);
  output.narrate(['  ', dim(usageView(usage)), '\n\n']);
  const answered = reply?.verified === true && reply.evidence.some(({ kind }) => kind === 'tool_result');
  return { sessionId: id, primed, answered, usage };
}
