// Choosing among the translations of a text.
import type { Localized } from './policy.ts';

/** Tags that BCP 47 lookup would not bring together. */
const ALIASES: [RegExp, string][] = [
  [/^zh-(tw|hk|mo)\b/, 'zh-hant-$1'],
  [/^(?:no|nn)\b/, 'nb'],
  [/^iw\b/, 'he'],
];

/** `de_AT.UTF-8` is what some systems have for `de-AT`. */
function normalized(locale: string): string {
  const tag = (/^[a-z\d_-]*/.exec(locale.trim().toLowerCase())?.[0] ?? '').replaceAll('_', '-');
  return ALIASES.reduce((each, [from, to]) => each.replace(from, to), tag);
}

/** Picks the closest translation for the first locale that has one. The fallback is English, and then the first tag. */
export function localize(texts: Localized, locales: string[]): string {
  if (typeof texts === 'string') return texts;
  // Sorted, as a stored manifest does not keep the order of its keys.
  const tagged = Object.entries(texts).map(([tag, text]) => ({ tag: normalized(tag), text }));
  tagged.sort((one, other) => (one.tag < other.tag ? -1 : 1));
  for (const locale of [...locales, 'en']) {
    for (const subtags = normalized(locale).split('-'); subtags.length > 0; subtags.pop()) {
      const wanted = subtags.join('-');
      const found = tagged.find(({ tag }) => tag === wanted || tag.startsWith(`${wanted}-`));
      if (found) return found.text;
    }
  }
  return tagged[0]?.text ?? '';
}

const READ_CHARS = 500;

/** In order: Japanese has Chinese characters too, and Urdu has Persian's letters. */
const SCRIPTS: [language: string, script: RegExp, telltale?: RegExp][] = [
  ['ja', /[\u3041-\u30ff\u4e00-\u9fff]/g, /[\u3041-\u30ff]/],
  ['zh-Hant', /[\u4e00-\u9fff]/g, /[們這嗎麼說與沒對會號單幫訂]/],
  ['zh', /[\u4e00-\u9fff]/g],
  ['ko', /[\uac00-\ud7af]/g],
  ['ur', /[\u0620-\u06d3]/g, /[ٹڈڑںھہے]/],
  ['fa', /[\u0620-\u06d3]/g, /[پچژگکی]/],
  ['ar', /[\u0620-\u06d3]/g],
  ['uk', /[\u0400-\u04ff]/g, /^[^ыэъ]*[іїєґ][^ыэъ]*$/i],
  // Bulgarian and Serbian have none of these.
  ['ru', /[\u0400-\u04ff]/g, /[ыэё]|ь(?!о)|(?:^|\s)(?:мой|где|что|как|заказ|пожалуйста)(?![а-я])/i],
  ['he', /[\u05d0-\u05ea]/g],
  ['el', /[\u0386-\u03ce]/g],
  ['hi', /[\u0900-\u097f]/g],
  ['bn', /[\u0980-\u09ff]/g],
  ['th', /[\u0e01-\u0e4e]/g],
];

/** The language of a message, if its script says. A name or a product in another script does not count. */
export function languageOfScript(message: string): string | undefined {
  const text = message.slice(0, READ_CHARS);
  // Words in capitals are not counted, as ids are written so in any language.
  const latin = text.match(/\b[A-Z]?[a-z]{2,}\b/g)?.length ?? 0;
  return SCRIPTS.find(
    ([, script, telltale]) => (text.match(script)?.length ?? 0) > 2 * latin && (telltale?.test(text) ?? true),
  )?.[0];
}
