import type { FileModality } from '../core/types/attachments.ts';
import { BridleError } from '../values/errors.ts';

interface MediaType {
  /** The first is the default. */
  modalities: [FileModality, ...FileModality[]];
  extensions: string[];
  aliases?: string[];
}

const picture = (...extensions: string[]): MediaType => ({ modalities: ['image', 'document'], extensions });
const document = (...extensions: string[]): MediaType => ({ modalities: ['document'], extensions });
const audio = (extensions: string[], ...aliases: string[]): MediaType => ({
  modalities: ['audio'],
  extensions,
  aliases,
});

export const DOCX = 'application/vnd.openxmlformats-officedocument.wordprocessingml.document';
export const XLSX = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

/** All that may be uploaded. None can run a script in a browser. */
export const MEDIA_TYPES: Record<string, MediaType> = {
  'image/jpeg': { ...picture('jpg', 'jpeg'), aliases: ['image/jpg', 'image/pjpeg'] },
  'image/png': { ...picture('png'), aliases: ['image/apng'] },
  'image/webp': picture('webp'),
  'image/gif': picture('gif'),
  'image/tiff': { modalities: ['document', 'image'], extensions: ['tif', 'tiff'] },
  'application/pdf': document('pdf'),
  [DOCX]: document('docx'),
  [XLSX]: document('xlsx'),
  'text/plain': document('txt', 'log'),
  'text/markdown': document('md'),
  'text/csv': document('csv'),
  'text/tab-separated-values': document('tsv'),
  'application/json': document('json'),
  'audio/wav': audio(['wav'], 'audio/x-wav', 'audio/wave', 'audio/vnd.wave'),
  'audio/mpeg': audio(['mp3'], 'audio/mp3'),
  'audio/mp4': audio(['m4a'], 'audio/x-m4a', 'audio/m4a', 'video/mp4', 'audio/3gpp', 'video/3gpp'),
  'audio/ogg': audio(['ogg', 'oga', 'opus'], 'audio/opus', 'application/ogg', 'video/ogg'),
  'audio/flac': audio(['flac'], 'audio/x-flac'),
  'audio/webm': audio(['webm', 'weba'], 'video/webm'),
};

/** Says nothing of a file, so its content alone decides. */
export const UNLABELLED = 'application/octet-stream';

export const isText = (mediaType: string) => mediaType.startsWith('text/') || mediaType === 'application/json';

/** Without its parameters, and by its usual name. */
export function plainType(contentType: string): string {
  const type = contentType.replace(/;.*/s, '').trim().toLowerCase();
  return Object.keys(MEDIA_TYPES).find((name) => MEDIA_TYPES[name]?.aliases?.includes(type)) ?? type;
}

export function typeByName(fileName: string): string | undefined {
  const extension = /\.(\w+)$/.exec(fileName)?.[1]?.toLowerCase() ?? '';
  return Object.keys(MEDIA_TYPES).find((name) => MEDIA_TYPES[name]?.extensions.includes(extension));
}

export const modalitiesOf = (mediaType: string): FileModality[] => MEDIA_TYPES[mediaType]?.modalities ?? [];

export const unsupported = (what: string) =>
  new BridleError('unsupported_file', `${what}. These are taken: ${Object.keys(MEDIA_TYPES).join(', ')}`);
