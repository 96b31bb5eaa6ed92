import type { Artifact } from '../../../core/types/attachments.ts';
import { FILE_LIMITS, refuseLongText } from '../../../core/types/file-limits.ts';
import { isText, MEDIA_TYPES, plainType, UNLABELLED, unsupported } from '../../../resources/media-types.ts';
import { decode } from '../../../values/decode.ts';
import { BridleError } from '../../../values/errors.ts';
import { messageOf } from '../../../values/text.ts';
import { runJob } from './jobs.ts';

export function decodeText(content: Uint8Array): string {
  try {
    return decode(content);
  } catch (error) {
    throw new BridleError('unreadable_file', `The file is labelled as text, but ${messageOf(error)}`);
  }
}

/** On a Windows that has Excel, browsers give a CSV file the label of an XLS file. */
function labelOf(content: Uint8Array, contentType: string): string {
  const label = plainType(contentType);
  if (label !== 'application/vnd.ms-excel') return label;
  try {
    decode(content);
    return 'text/csv';
  } catch {
    return UNLABELLED;
  }
}

/** Says what a file is, or rejects with the reason why it is not taken. */
export async function inspectFile(
  content: Buffer,
  contentType = UNLABELLED,
): Promise<Omit<Artifact, 'hash' | 'bytes'>> {
  if (content.length === 0) throw new BridleError('unreadable_file', 'The file is empty');
  if (content.length > FILE_LIMITS.bytes) {
    throw new BridleError('too_large', `A file may be at most ${FILE_LIMITS.bytes} bytes`);
  }
  const label = labelOf(content, contentType);
  if (label !== UNLABELLED && !Object.hasOwn(MEDIA_TYPES, label))
    throw unsupported(`The file is labelled ${label.slice(0, 100)}`);
  if (!isText(label)) return runJob('inspect', { content, label });
  refuseLongText(decodeText(content).length);
  return { mediaType: label };
}
