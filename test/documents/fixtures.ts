import type { NewDocument } from '../../client/index.ts';

type Claims = NewDocument['claims'];
type Source = Claims[number]['sources'][number];

export const uri = (path: string, plane?: string): Source => ({
  type: 'uri',
  uri: `https://example.com/${path}`,
  plane,
});
export const cite = (key: string, version = 1): Source => ({ type: 'document', key, version });

export const claims = (text: string, ...sources: Source[]): Claims => [
  { text, sources: sources.length > 0 ? sources : [uri('source')] },
];

export const doc = (key: string, rest: Partial<NewDocument> = {}): NewDocument => ({
  key,
  title: 'Note',
  claims: claims('Nothing much.'),
  ...rest,
});

export const keysOf = (documents: { key: string }[]) => documents.map(({ key }) => key);
