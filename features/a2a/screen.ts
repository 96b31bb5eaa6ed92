import type { Detectors } from '../../models/detectors/detectors.ts';
import { maskByKind } from '../../models/detectors/spans.ts';
import type { Matcher } from '../../privacy/matcher.ts';
import { isJsonObject, type Json, type JsonObject } from '../../values/json.ts';
import type { Content } from './schema.ts';

type Rewrite = (text: string) => string | Promise<string>;

/** Keys and numbers too, as either can be a private value. */
async function rewriteJson(value: Json, rewrite: Rewrite): Promise<Json> {
  if (Array.isArray(value)) return Promise.all(value.map((each) => rewriteJson(each, rewrite)));
  if (isJsonObject(value)) {
    const field = async ([key, each]: [string, Json]) => [await rewrite(key), await rewriteJson(each, rewrite)];
    return Object.fromEntries(await Promise.all(Object.entries(value).map(field)));
  }
  if (value === null || typeof value === 'boolean') return value;
  const rewritten = await rewrite(String(value));
  return rewritten === String(value) ? value : rewritten;
}

/** Each private value gives way to its kind. `first` takes out more, before the detectors look. */
export async function masked(
  { intent, text, payload, citations }: Content,
  detectors: Detectors,
  known: Matcher,
  first: (text: string) => string = String,
): Promise<Content> {
  const rewrite = (each: string) => maskByKind(detectors, first(each), [known]);
  return {
    intent,
    text: await rewrite(text),
    payload: payload && ((await rewriteJson(payload, rewrite)) as JsonObject),
    citations: citations.map(({ label, kind }) => ({ label, kind })),
  };
}
