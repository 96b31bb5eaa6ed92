import { BridleError } from '../../core/errors.ts';
import type { Artifact } from '../../core/inputs/artifact.ts';
import { FILE_LIMITS } from '../../core/inputs/limits.ts';
import { isText, MEDIA_TYPES, plainType, UNLABELLED, unsupported } from '../../core/inputs/media-types.ts';
import { runJob } from './jobs.ts';

export function decodeText(content: Uint8Array): string {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(content);
    if (!text.includes('\0')) return text;
  } catch {}
  throw new BridleError('unreadable_file', 'The file is labelled as text, but is not UTF-8. Save it as UTF-8');
}

/** Says what a file is, or rejects with the reason why it is not taken. */
export async function inspectFile(
  content: Buffer,
  contentType = UNLABELLED,
): Promise<Omit<Artifact, 'hash' | 'bytes'>> {
  const label = plainType(contentType);
  if (content.length === 0) throw new BridleError('unreadable_file', 'The file is empty');
  if (content.length > FILE_LIMITS.bytes) {
    throw new BridleError('too_large', `A file may be at most ${FILE_LIMITS.bytes} bytes`);
  }
  if (label !== UNLABELLED && !Object.hasOwn(MEDIA_TYPES, label))
    throw unsupported(`The file is labelled ${label.slice(0, 100)}`);
  if (!isText(label)) return runJob('inspect', { content, label });
  if (decodeText(content).length <= FILE_LIMITS.textChars) return { mediaType: label };
  throw new BridleError('too_large', `A file may hold at most ${FILE_LIMITS.textChars} characters`);
}
