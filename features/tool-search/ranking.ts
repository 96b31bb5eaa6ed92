// The tools that bear on a text, best first.

import type { Step } from '../../activities/step.ts';
import type { Manifest, ManifestTool } from '../../core/session/manifest.ts';
import { isJsonObject, type Json, stringsIn } from '../../values/json.ts';

/** Of one tool, so that a huge schema does not match every request. */
const INDEXED_CHARS = 4000;

/** `getHTTPStatus_v2` gives `get HTTP Status v2`. */
export const spaced = (text: string) => text.replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|_/gu, ' ');

/** The names, descriptions and choices of a schema's arguments, at any depth. */
function wordingOf(node: Json | undefined): string[] {
  if (Array.isArray(node)) return node.flatMap(wordingOf);
  if (!isJsonObject(node)) return [];
  const { properties, description, enum: choices, ...rest } = node;
  const members = Object.entries(isJsonObject(properties) ? properties : {});
  return [
    ...stringsIn([description ?? null, choices ?? null]),
    ...members.flatMap(([name, schema]) => [name, ...wordingOf(schema)]),
    ...Object.values(rest).flatMap(wordingOf),
  ];
}

/** What a tool is for counts twice, against what it takes. */
function searchTextOf({ name, description, inputSchema }: ManifestTool): string {
  const purpose = `${name}: ${description.slice(0, INDEXED_CHARS / 4)}`;
  return spaced([purpose, purpose, ...wordingOf(inputSchema)].join('\n')).slice(0, INDEXED_CHARS);
}

const corpora = new WeakMap<Manifest['tools'], { tools: ManifestTool[]; texts: string[] }>();

function corpusOf({ tools: all, toolSearch }: Manifest) {
  let corpus = corpora.get(all);
  if (!corpus) {
    const searchable = new Set(toolSearch?.searchable);
    const tools = all.filter(({ alias }) => searchable.has(alias));
    corpus = { tools, texts: tools.map(searchTextOf) };
    corpora.set(all, corpus);
  }
  return corpus;
}

/** The aliases of the tools that a text names. A name that is one plain word may be only that word. */
export function namedIn(manifest: Manifest, text: string): string[] {
  const words = new Set(text.match(/\w+(?:[.:/-]+\w+)*/g));
  const isNamed = (name: string) => words.has(name) && (/[\W_\d]|.[A-Z]/.test(name) || text.trim() === name);
  return corpusOf(manifest).tools.flatMap(({ name, alias }) => (isNamed(name) || isNamed(alias) ? alias : []));
}

export async function rankTools({ memory, session }: Step, manifest: Manifest, query: string, limit: number) {
  const { tools, texts } = corpusOf(manifest);
  // The query goes as it was written: a private value that had been split might not be masked for an embedding model.
  const places = await memory.rankTexts(session.tenant, { texts, query, sessionId: session.id, limit });
  const ranked = places.flatMap((place) => tools[place]?.alias ?? []);
  return [...new Set([...namedIn(manifest, query), ...ranked])].slice(0, limit);
}
