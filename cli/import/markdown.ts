import { lexer, type MarkedToken } from 'marked';
import { sha256 } from '../../core/digest.ts';
import { MEMORY_LIMITS } from '../../core/memory.ts';
import { clip } from '../../core/text.ts';
import type { Found } from './files.ts';

/** A section that is longer is cut between its blocks, so that a session can be primed with the part that matters. */
const PART_CHARS = 1200;
const FRONT_MATTER = /^---[ \t]*\r?\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/s;

function blocksOf(token: MarkedToken): string[] {
  const raw = token.raw.trimEnd();
  if (token.type === 'space' || token.type === 'hr' || token.type === 'def' || /^<!--.*-->$/s.test(raw)) return [];
  if (raw.length <= PART_CHARS) return [raw];
  if (token.type === 'list') return token.items.map((item) => item.raw.trimEnd());
  if (token.type !== 'table') return [raw];
  return token.rows.map((row) => row.map(({ text }, column) => `${token.header[column]?.text}: ${text}`).join('; '));
}

function shortened(ref: string): string {
  const { nameChars } = MEMORY_LIMITS;
  return ref.length <= nameChars ? ref : clip(ref, nameChars - 16) + sha256(ref).slice(0, 16);
}

/** A memory for each section, under its headings. Its ref is the path and those headings, so an edit supersedes it. */
export function readMarkdown(text: string, { path }: { path: string }): Found[] {
  const parts: { title: string; body: string }[] = [];
  let headings: { depth: number; text: string }[] = [];
  let open: (typeof parts)[number] | undefined;
  for (const token of lexer(text.replace(FRONT_MATTER, '').replace(/(?<![ \t])[ \t]+$/gm, '')) as MarkedToken[]) {
    if (token.type === 'heading') {
      headings = [...headings.filter(({ depth }) => depth < token.depth), token];
      open = undefined;
      continue;
    }
    for (const block of blocksOf(token)) {
      if (open && open.body.length + block.length < PART_CHARS) open.body += `\n\n${block}`;
      else {
        open = { title: headings.map((heading) => heading.text).join(' > '), body: block };
        parts.push(open);
      }
    }
  }

  const seen = new Map<string, number>();
  return parts.map(({ title, body }) => {
    const number = (seen.get(title) ?? 0) + 1;
    seen.set(title, number);
    return {
      where: title ? `under "${title}"` : 'before the first heading',
      fields: { ref: shortened(`${path}#${title}#${number}`), text: title ? `${title}\n\n${body}` : body },
    };
  });
}
