import { z } from 'zod';

export const artifactHash = z.string().regex(/^[0-9a-f]{64}$/, 'expected a SHA-256 in lower-case hex');

/** A file, known by its content. */
export const artifact = z.object({
  hash: artifactHash.describe('SHA-256 of its bytes'),
  mediaType: z.string(),
  bytes: z.int(),
  width: z.int().optional(),
  height: z.int().optional(),
  pages: z.int().optional(),
  seconds: z.number().optional(),
});
export type Artifact = z.infer<typeof artifact>;
