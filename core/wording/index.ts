import { WORDING_0_1_0 } from './0.1.0.ts';
import { WORDING } from './current.ts';

export { WORDING };

type SlotsIn<Text> = Text extends `${string}{${infer Name}}${infer Rest}`
  ? (Name extends `"${string}` ? never : Name) | SlotsIn<Rest>
  : never;
type Filling<Text> = [SlotsIn<Text>] extends [never] ? [] : [slots: Record<SlotsIn<Text>, string | number>];

/** A session, or anything else that has a manifest. Without a manifest, today's wording is used. */
export interface Worded {
  manifest: { wording?: Record<string, string> } | null;
}

/** Today's wording, for a text that is itself recorded, or that no model is sent. */
export const TODAY: Worded = { manifest: null };

/** A phrase from the manifest's wording, or else from today's. An unknown key gives an empty text. */
export function templateOf({ manifest }: Worded, key: string, today: Record<string, string> = WORDING): string {
  const wording: Record<string, string> = manifest ? (manifest.wording ?? WORDING_0_1_0) : today;
  return wording[key] ?? today[key] ?? '';
}

export type Say<Phrases> = <Key extends keyof Phrases & string>(
  words: Worded,
  key: Key,
  ...slots: Filling<Phrases[Key]>
) => string;

/** Gives the function that says one of these phrases, in the words of a session's manifest. */
export function phrasebook<Phrases extends Record<string, string>>(today: Phrases): Say<Phrases> {
  return (words, key, ...[slots]) => {
    const text = templateOf(words, key, today);
    return slots ? text.replace(/\{(\w+)\}/g, (_, name) => String((slots as Record<string, unknown>)[name])) : text;
  };
}

export const say = phrasebook(WORDING);
