// A document keeps the private values that it holds from version to version.
import { clipBetween, heldIn, matcherOf } from '../../privacy/lasting-text.ts';
import type { PrivateValue } from '../../privacy/schema.ts';
import type { DocumentContent } from './schema.ts';

const bodyOf = ({ claims }: DocumentContent) => claims.map(({ text }) => text).join(' ');

export const wordsOfDocument = (content: DocumentContent) => [content.title, content.about ?? '', bodyOf(content)];

export function withPrivate(
  content: DocumentContent,
  current: DocumentContent | undefined,
  given: PrivateValue[] = [],
): DocumentContent {
  return { ...content, private: heldIn(wordsOfDocument(content), [...(current?.private ?? []), ...given]) };
}

/** The index cuts an excerpt at a fixed length, which may be within a value. */
export function safeExcerpt(content: DocumentContent, excerpt: string): string {
  return content.private ? clipBetween(bodyOf(content), excerpt.length, matcherOf(content.private)) : excerpt;
}
