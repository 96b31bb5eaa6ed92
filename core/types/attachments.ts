// The files that come with a message, and how evidence names what was read from one.

import { z } from 'zod';
import { FILE_LIMITS } from './file-limits.ts';

export const fileModality = z.enum(['image', 'document', 'audio']);
export type FileModality = z.infer<typeof fileModality>;

export const messageModality = z.enum(['text', 'voice', 'event']);
export const modality = z.enum([...messageModality.options, ...fileModality.options, 'agent_message']);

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

const fileName = z.string().min(1).max(255);

/** Unknown fields are ignored, so that what an upload returns can be passed as it is. */
export const newAttachment = z.object({
  hash: artifactHash.describe('Of an uploaded artifact'),
  name: fileName.optional(),
  modality: fileModality.optional().describe("Default: by its type. With 'document', an image is read as a scan"),
  extract: z.string().max(64).optional().describe("A schema of the config's inputs.extract, to be filled in from it"),
});
export type NewAttachment = z.infer<typeof newAttachment>;
export const newAttachments = z.array(newAttachment).max(FILE_LIMITS.perMessage).optional();

export const attachment = artifact.extend({
  name: fileName.optional(),
  modality: fileModality,
  extract: z.string().optional(),
});
export type Attachment = z.infer<typeof attachment>;

/** The preprocessors that call a model. */
export const modelPreprocessor = z.enum(['vision', 'extraction', 'transcription']);
export type ModelPreprocessor = z.infer<typeof modelPreprocessor>;
export const preprocessor = z.enum(['exif', 'text', ...modelPreprocessor.options]);
export type Preprocessor = z.infer<typeof preprocessor>;

const anchor = z.object({
  page: z.int().optional(),
  start: z.number().optional().describe('Seconds into the recording'),
  end: z.number().optional(),
  speaker: z.string().optional(),
});

export const provenance = z.object({
  preprocessor,
  model: z.string().nullable().describe('The model or the library that read it'),
  confidence: z.number().nullable().describe('From 0 to 1, as the reader gives it. Null if it gives none'),
  durationMs: z.int(),
});

/** Where a piece of evidence was read from. */
export const fileSource = provenance.extend({
  ...anchor.shape,
  ...attachment.pick({ hash: true, name: true, mediaType: true, modality: true }).shape,
});
export type FileSource = z.infer<typeof fileSource>;

/** What a tool is passed for the session's file of that number, from 1. */
export const referenceTo = (number: number) => `attachment:${number}`;

export function fileNamed(files: readonly Attachment[], reference: unknown): Attachment | undefined {
  return files.find((_, index) => referenceTo(index + 1) === reference);
}

/** A part of what a preprocessor read. Each gets a label, so that a citation points at a page or a moment. */
export const piece = anchor.extend({ text: z.string() });

export type Piece = z.infer<typeof piece>;
