// Topic files: what a team writes down for its agent. The agent is shown their names, the sections that bear on a
// message, and a whole file if it asks.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode } from '../values/decode.ts';
import { digestOf } from '../values/digest.ts';
import { cleanText, clip, messageOf } from '../values/text.ts';
import type { MemoryItem, MemoryScope } from './engine.ts';

const MAX_TOPICS = 200;
const MAX_TOPIC_CHARS = 200_000;
const SECTION_CHARS = 1500;

export interface Topic {
  name: string;
  summary: string;
  text: string;
}

export interface Topics {
  all: Topic[];
  /** Named after the content, so that a changed file is never recalled as it was. */
  scope: MemoryScope;
  sections: MemoryItem[];
}

function textOf(folder: string, file: string): string {
  try {
    return cleanText(decode(readFileSync(join(folder, file)))).replace(/\r\n?/g, '\n');
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error)}`);
  }
}

/** Reads the Markdown files of a folder and its subfolders. Throws if it cannot, naming the cause. */
export function loadTopics(folder: string): Topics {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((file) =>
    /\.(md|markdown)$/i.test(file),
  );
  if (files.length === 0) throw new Error(`${folder} has no Markdown file`);
  if (files.length > MAX_TOPICS)
    throw new Error(`${folder} has ${files.length} topics, and the limit is ${MAX_TOPICS}`);
  const all = files.sort().map((file): Topic => {
    const text = textOf(folder, file);
    if (text.length > MAX_TOPIC_CHARS) throw new Error(`${file} has over ${MAX_TOPIC_CHARS} characters`);
    const firstLine = text.replace(/^---\n[\s\S]*?\n---\n/, '').match(/[^\s#].*/)?.[0] ?? '';
    return { name: file.replace(/\.\w+$/, ''), summary: clip(firstLine, 120), text };
  });
  const scope = { key: `topics:${digestOf(all)}` };
  const sections = all.flatMap(({ name, text }) =>
    sectionsOf(text).map(
      (section, index): MemoryItem => ({
        scope,
        class: 'canonical',
        kind: 'fact',
        ref: `${name}#${index}`,
        text: section,
        source: { type: 'api', name: `topic ${name}` },
      }),
    ),
  );
  return { all, scope, sections };
}

const depthOf = (section = '') => section.search(/[^#]|$/);

/** At the end of a line, or else of a word. */
const PART = new RegExp(['(?=\\n|$)', '(?=\\s)', ''].map((end) => `[^]{1,${SECTION_CHARS}}${end}`).join('|'), 'gu');
const cutIfLong = (paragraph: string) => paragraph.match(PART) ?? [];

/** Splits at headings, and a long section at its paragraphs. Each piece starts with its heading. */
function sectionsOf(text: string): string[] {
  return text.split(/^(?=#{1,6} )/m).flatMap((section, index, all) => {
    const heading = /^#.*(\n|$)/.exec(section)?.[0] ?? '';
    const pieces: string[] = [];
    for (const paragraph of section
      .slice(heading.length)
      .split(/\n\s*\n/)
      .flatMap(cutIfLong)) {
      const last = pieces.at(-1);
      if (last !== undefined && last.length + paragraph.length <= SECTION_CHARS)
        pieces[pieces.length - 1] += `\n\n${paragraph}`;
      else if (paragraph.trim()) pieces.push(paragraph);
    }
    // A heading with no text and no subheading is kept as a section of its own.
    if (pieces.length === 0 && heading && depthOf(all[index + 1]) <= depthOf(heading)) return [heading.trim()];
    return pieces.map((piece) => clip(heading + piece.trim(), 2 * SECTION_CHARS));
  });
}
