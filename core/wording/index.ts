import { WORDING_0_1_0 } from './0.1.0.ts';
import { WORDING } from './current.ts';

export { WORDING };

export type Phrase = keyof typeof WORDING;
export type Wording = Record<Phrase, string>;

type SlotsIn<Text> = Text extends `${string}{${infer Name}}${infer Rest}`
  ? (Name extends `"${string}` ? never : Name) | SlotsIn<Rest>
  : never;
type Slots<Key extends Phrase> = SlotsIn<(typeof WORDING)[Key]>;
export type Filling<Key extends Phrase> = [Slots<Key>] extends [never]
  ? []
  : [slots: Record<Slots<Key>, string | number>];

/** A session, or whatever else has a manifest. Until it adopts one, it has today's wording. */
export interface Worded {
  manifest: { wording?: Partial<Wording> } | null;
}

/** For a text that is itself recorded, or that no model is sent. */
export const TODAY: Worded = { manifest: null };

/** A phrase that the manifest's release did not have is in today's words, and one that no release has is empty. */
export function templateOf({ manifest }: Worded, key: string): string {
  const wording: Partial<Record<string, string>> = manifest ? (manifest.wording ?? WORDING_0_1_0) : WORDING;
  return wording[key] ?? WORDING[key as Phrase] ?? '';
}

export function say<Key extends Phrase>(words: Worded, key: Key, ...[slots]: Filling<Key>): string {
  const text = templateOf(words, key);
  return slots ? text.replace(/\{(\w+)\}/g, (_, name: Slots<Key>) => String(slots[name])) : text;
}
