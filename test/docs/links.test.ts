import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { marked, type Token } from 'marked';
import { expect, test } from 'vitest';
import { CHECKOUT } from '../cli/bridle.ts';

type Read = (path: string) => string;

const ELSEWHERE = /^([a-z][a-z\d+.-]*:|\/\/)/i;

function tokensOf(markdown: string): Token[] {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
  return tokens;
}

const attributesIn = (html: string, names: string) =>
  [...html.matchAll(new RegExp(`\\s(?:${names})="([^"]*)"`, 'g'))].map((match) => match[1]);

const plainText = (token: Token): string =>
  token.type === 'html' ? '' : (token.tokens?.map(plainText).join('') ?? token.text ?? '');

/** The anchors that GitHub gives a page. It numbers a heading that repeats. */
function anchorsIn(markdown: string): Set<string> {
  const anchors = new Set<string>();
  for (const token of tokensOf(markdown)) {
    if (token.type === 'html') for (const id of attributesIn(token.text, 'id|name')) anchors.add(id);
    if (token.type !== 'heading') continue;
    const words = plainText(token).toLowerCase();
    const slug = words.replace(/[^\p{L}\p{M}\p{N}_ -]/gu, '').replaceAll(' ', '-');
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}

function linksIn(markdown: string): string[] {
  return tokensOf(markdown).flatMap((token) => {
    if (token.type === 'html') return attributesIn(token.text, 'href|src');
    return token.type === 'link' || token.type === 'image' ? token.href : [];
  });
}

/** A link must lead to one of `files` or to a folder of them, so one that works only on this disk is broken too. */
function brokenLinks(files: string[], read: Read): string[] {
  const pages = files.filter((file) => file.endsWith('.md'));
  const anchors = new Map(pages.map((page) => [page, anchorsIn(read(page))]));

  function resolves(page: string, link: string): boolean {
    const [path, anchor] = link.split('#').map(decodeURIComponent);
    const target = path ? posix.join(path.startsWith('/') ? '.' : posix.dirname(page), path).replace(/\/$/, '') : page;
    if (target !== '.' && !files.some((file) => file === target || file.startsWith(`${target}/`))) return false;
    return !anchor || (anchors.get(target)?.has(anchor) ?? /^L\d+(-L\d+)?$/.test(anchor));
  }

  return pages.flatMap((page) =>
    linksIn(read(page))
      .filter((link) => !ELSEWHERE.test(link) && !resolves(page, link))
      .map((link) => `${page}: ${link}`),
  );
}

test('every relative link and anchor in the Markdown files resolves', () => {
  const list = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const listed = execFileSync('git', list, { cwd: CHECKOUT, encoding: 'utf8' }).split('\0');
  const files = listed.filter((file) => file && existsSync(join(CHECKOUT, file)));
  expect(files).toContain('README.md');
  expect(brokenLinks(files, (path) => readFileSync(join(CHECKOUT, path), 'utf8'))).toEqual([]);
});

test('a missing file or heading is found, and code is not taken for a link', () => {
  const pages: Record<string, string> = {
    'docs/a.md': "# The SDK's `useChat`\n## Limits\n## Limits\n```sh\n# comment\n[code](gone.md)\n```",
    'README.md': [
      '[1](docs/a.md#the-sdks-usechat) [2](docs/a.md#limits-1) [3](docs/) [4](https://example.com/gone) `[5](gone.md)`',
      '[6](docs/a.md#comment) [7](#limits) ![8](gone.png) <img src="lost.png">',
      '| Page |\n|---|\n| [9](docs/A.md) |',
    ].join('\n\n'),
  };
  expect(brokenLinks(Object.keys(pages), (path) => pages[path])).toEqual(
    ['docs/a.md#comment', '#limits', 'gone.png', 'lost.png', 'docs/A.md'].map((link) => `README.md: ${link}`),
  );
});
