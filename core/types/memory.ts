// What PRIME gives a turn.

import { z } from 'zod';
import { privateValue } from '../../privacy/schema.ts';
import { primedRecipe } from './procedures.ts';

export const memoryKind = z.enum(['fact', 'schema', 'procedure', 'correction', 'friction', 'audit']);

export type MemoryKind = z.infer<typeof memoryKind>;

export const memorySource = z.object({
  type: z.enum(['api', 'tool', 'subject', 'actor', 'harness']).describe('Who or what said it'),
  name: z.string().optional().describe("The tool's name, or the actor's id"),
  sessionId: z.string().optional(),
  turnId: z.string().optional(),
});

export type MemorySource = z.infer<typeof memorySource>;

/** All that an agent is told of the actor whom it works for. */
export const primedActor = z.object({ preferences: z.record(z.string(), z.string()), expertise: z.array(z.string()) });

export type PrimedActor = z.infer<typeof primedActor>;

export const memorySaid = z.object({ local: z.string().max(40), daysAgo: z.int().nonnegative() });

export const primedMemory = z.object({
  id: z.string(),
  label: z.string(),
  kind: memoryKind,
  from: memorySource.shape.type,
  name: z.string().optional(),
  text: z.string(),
  /** When it was said, in the form and the zone of the turn's moment. */
  said: memorySaid.optional(),
  /** What tools had marked in the session that taught it. */
  private: z.array(privateValue).optional(),
  /** For a procedure that can be run. */
  recipe: primedRecipe.optional(),
});

export type PrimedMemory = z.infer<typeof primedMemory>;
