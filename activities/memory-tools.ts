import { z } from 'zod';
import { originOfMemory } from '../core/prompt/text.ts';
import type { Profile } from '../core/types/identity.ts';
import { momentOf } from '../core/types/moment.ts';
import type { Tool } from '../core/types/tool.ts';
import { TODAY } from '../core/wording/index.ts';
import type { MemoryEngine } from '../memory/engine.ts';
import { candidateOf } from '../memory/priming.ts';
import { reachOf } from '../memory/scopes.ts';
import type { Topics } from '../memory/topics.ts';
import type { Detectors } from '../models/detectors/detectors.ts';
import { privateFinder } from '../models/detectors/spans.ts';
import { tool } from '../tools/tool.ts';

const RECALLED = 8;
const CHARS_EACH = 1500;

/** Takes a tool out of the sequence, as reading memory passes no stage. No `requires` can name these tools either. */
const outsideSequence = (made: Tool): Tool => ({ ...made, spec: { ...made.spec, stage: null } });

export function recallTool(
  engine: MemoryEngine,
  profile: Profile,
  agent: { detectors: Detectors; timeZone: string },
): Tool {
  return outsideSequence(
    tool({
      name: 'recall',
      tier: 'read',
      description: 'Search your memory, which may be out of date',
      input: z.object({ query: z.string().min(1).max(2000) }),
      async run({ query }, { actor, subject, sessionId, metadata, markPrivate, timeZone, dataPlanes: planes }) {
        const reach = reachOf({ ...profile, actor, subjectId: subject?.id, sessionId, metadata });
        const found = await engine.recall(profile.tenant, { query, sessionId, ...reach, planes, limit: RECALLED });
        const now = momentOf(new Date(), timeZone ?? agent.timeZone);
        const items = await Promise.all(
          found.map((memory) => candidateOf(memory, CHARS_EACH, privateFinder(agent.detectors), now)),
        );
        for (const value of items.flatMap((item) => item.private ?? [])) markPrivate(value);
        return items.length > 0
          ? items.map((item) => ({ about: originOfMemory(TODAY, item), text: item.text }))
          : 'Nothing bears on that.';
      },
    }),
  );
}

export function topicTool({ all }: Topics): Tool {
  return outsideSequence(
    tool({
      name: 'read_topic',
      tier: 'read',
      description: [
        "Read one of the team's notes whole:",
        ...all.map(({ name, summary }) => `- ${name}: ${summary}`),
      ].join('\n'),
      input: z.object({ name: z.enum(all.map(({ name }) => name)) }),
      run: ({ name }) => all.find((topic) => topic.name === name)?.text,
    }),
  );
}
