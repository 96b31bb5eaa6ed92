// Putting values back into a URL, a form or JSON text. The model cannot escape what it has not seen.

import { parseJson } from '../values/json.ts';
import { quoteLongNumbers } from '../values/numbers.ts';
import { mayHoldPlaceholder, PLACEHOLDER } from './dictionary.ts';
import { looksLikeJson } from './marks.ts';
import type { Entry } from './schema.ts';

const URL_START = /^[a-z][a-z\d+.-]*:\/\/[^/?#\s]*(?=\S*$)/i;
const QUERY_OR_FORM = /^(?:\/[^\s?]*\?[^\s=]+=|[\w.%[\]-]+=[^\s&]*&[^\s=]+=)\S*$/;
/** A value that is already percent-encoded, as it was read from a URL. */
const ENCODED = /^(?=.*%)(?:[\w.~@-]|%[\da-f]{2})+$/i;
const QUOTED_PLACEHOLDER = new RegExp(`(?<!\\\\)"(${PLACEHOLDER.source})"(?!\\s*:)|${PLACEHOLDER.source}`, 'g');

/** Restores placeholders in a URL, a form or JSON text. Undefined if the text is none of those. */
export function fillEncoded(text: string, entries: ReadonlyMap<string, Entry>): string | undefined {
  if (!mayHoldPlaceholder(text)) return text;
  if (looksLikeJson(text) && parseJson(quoteLongNumbers(text)).ok) {
    return text.replace(QUOTED_PLACEHOLDER, (found, whole: string | undefined) => {
      const entry = entries.get(whole ?? found);
      if (!entry) return found;
      const quoted = JSON.stringify(entry.value);
      return whole === undefined ? quoted.slice(1, -1) : entry.typed ? entry.value : quoted;
    });
  }
  const hostEnd = URL_START.exec(text)?.[0].length ?? (QUERY_OR_FORM.test(text) ? 0 : undefined);
  if (hostEnd === undefined) return undefined;
  return text.replace(PLACEHOLDER, (token, offset: number) => {
    const value = entries.get(token)?.value ?? token;
    const isAddress = offset < hostEnd && /^[\w.:-]+$/.test(value);
    return isAddress || ENCODED.test(value) ? value : encodeURIComponent(value);
  });
}
