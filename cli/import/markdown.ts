import { lexer, type MarkedToken } from 'marked';
import { MEMORY_LIMITS } from '../../resources/memory.ts';
import { sha256 } from '../../values/digest.ts';
import { clip } from '../../values/text.ts';
import type { Found, Source } from './files.ts';

/** A section that is longer is cut between its blocks, so that a session can be primed with the part that matters. */
const PART_CHARS = 1200;
const FRONT_MATTER = /^\s*---[ \t]*\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*(?:\n|$)/s;

const CODE_OR_COMMENT = /((`+)[^`].*?\2)|<!--.*?-->/gs;

const tokensOf = (text: string) => lexer(text.replace(/(?<![ \t])[ \t]+$/gm, '')) as MarkedToken[];

/** Removes HTML comments, except in code, where they are visible text. */
function withoutComments(token: MarkedToken): string {
  return token.type === 'code' ? token.raw : token.raw.replace(CODE_OR_COMMENT, '$1');
}

function blocksOf(token: MarkedToken): string[] {
  const raw = token.type === 'html' ? token.raw.trim() : token.raw.trimEnd();
  if (raw === '' || token.type === 'hr') return [];
  if (raw.length <= PART_CHARS) return [raw];
  if (token.type === 'list') return token.items.map((item) => item.raw.trimEnd());
  if (token.type !== 'table') return [raw];
  const lines = raw.split('\n').slice(2);
  return token.rows.map((row, index) => {
    const line = lines[index] ?? '';
    // The lexer drops the cells that are beyond the header.
    if (line.replace(/^\s*\||\|$/g, '').split(/(?<!\\)\|/).length > row.length) return line;
    return row.map(({ text }, column) => `${token.header[column]?.text}: ${text}`).join('; ');
  });
}

function shortened(ref: string): string {
  const { nameChars } = MEMORY_LIMITS;
  return ref.length <= nameChars ? ref : clip(ref, nameChars - 16) + sha256(ref).slice(0, 16);
}

/** A memory for each section, under its headings. Its ref is the path and those headings, so an edit supersedes it. */
export function readMarkdown(text: string, { path, note }: Source): Found[] {
  const parts: { title: string; body: string }[] = [];
  let headings: { depth: number; text: string }[] = [];
  let open: (typeof parts)[number] | undefined;
  const title = () => headings.map((heading) => heading.text).join(' > ');
  /** A heading with neither text nor a heading under it says something itself, such as "Closed on Sundays". */
  const closeSection = (nextDepth: number) => {
    const last = headings.at(-1);
    if (!open && last?.text && last.depth >= nextDepth) parts.push({ title: title(), body: '' });
    open = undefined;
  };
  const source = text.replace(/\r\n?/g, '\n');
  if (FRONT_MATTER.test(source)) note('its front matter is left out');
  const tokens = tokensOf(source.replace(FRONT_MATTER, '')).flatMap((token) => {
    const shown = withoutComments(token);
    if (shown === token.raw) return token;
    note('its HTML comments are left out');
    return tokensOf(shown);
  });
  for (const token of tokens) {
    if (token.type === 'heading') {
      closeSection(token.depth);
      headings = [...headings.filter(({ depth }) => depth < token.depth), token];
      continue;
    }
    for (const block of blocksOf(token)) {
      if (open && open.body.length + block.length < PART_CHARS) open.body += `\n\n${block}`;
      else {
        open = { title: title(), body: block };
        parts.push(open);
      }
    }
  }
  closeSection(0);

  const seen = new Map<string, number>();
  return parts.map(({ title, body }) => {
    const number = (seen.get(title) ?? 0) + 1;
    seen.set(title, number);
    return {
      where: title ? `under "${title}"` : 'before the first heading',
      fields: { ref: shortened(`${path}#${title}#${number}`), text: [title, body].filter(Boolean).join('\n\n') },
    };
  });
}
