// Masks are offsets into text that is rendered again from the log, so each request records which text it was made for.

import { type Passage, unescapeJson } from '../../privacy/segments.ts';
import { sha256 } from '../../values/digest.ts';
import type { EventData } from '../events/index.ts';
import { type Session, turnOf } from '../session/state.ts';
import { isTier } from '../types/codes.ts';
import { judgePassages } from './judge-request.ts';
import { requestOf } from './model-request.ts';

type Request = EventData<'agent.model_requested'>;

/** The texts that have yet to be masked, in the order by which a `Masking` numbers them. */
export const passagesToMask = (session: Session): Passage[] =>
  turnOf(session).judging ? judgePassages(session) : turnOf(session).driver.unmasked(session);

/**
 * A digest of the transcript, of its split into passages, and of the request's own text if that is not the transcript.
 * `session` is as of just before the request. The nonce keeps an erased short text from being guessed.
 */
export function textDigestOf(session: Session, { tier, bypass }: Pick<Request, 'tier' | 'bypass'>): string {
  const cuts = bypass ? [] : passagesToMask(session).map(({ text }) => text.length);
  const own =
    tier === 'compaction' || tier === 'judge' || !isTier(tier)
      ? requestOf(session, { tier, bypass: 'tenant_native' })
      : null;
  const texts = own && [own.system, ...own.messages.map((message) => message.role === 'user' && message.text)];
  return sha256(JSON.stringify([session.identity.nonce, session.context.digest, cuts, texts])).slice(0, 16);
}

/** Whether this release renders the text that the request was made for. */
export function fitsText(session: Session, request: Request): boolean {
  if (request.textDigest !== undefined) return request.textDigest === textDigestOf(session, request);
  return session.unfitRequests.size === 0 && hidesItsValues(session, request);
}

/** Release 0.1.0 recorded no digest. Each of its spans must lie on its placeholder's value, or on a piece of it. */
function hidesItsValues(session: Session, { masking: { spans = [], entries = [] } = {} }: Request): boolean {
  const passages = spans.length > 0 ? passagesToMask(session) : [];
  const added = new Map(entries.map((entry) => [entry.placeholder, entry]));
  return spans.every(([index, start, end, text]) => {
    const placeholder = text.replaceAll('"', '');
    const value = (added.get(placeholder) ?? session.masks.dictionary.entries.get(placeholder))?.value.toLowerCase();
    const hidden = passages[index]?.text.slice(start, end);
    return hidden && [hidden, unescapeJson(hidden)].some((form) => value?.includes(form.toLowerCase()));
  });
}
