// Plays docs/tutorial.md from top to bottom. What a code block means depends on its language:
//   sh    commands. `npm install` links this checkout's packages; test/cli/install.ts covers a real install
//   text  lines that the last command prints, in order. `…` is any text, and a name such as SESSION_ID takes its value
//   ts    a file, if its first line is a comment with the name, and otherwise an excerpt of bridle.config.ts
//   diff  an edit of bridle.config.ts, which `bridle dev` reloads
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { CHECKOUT, type Running } from '../cli/bridle.ts';
import { emptyProject } from '../examples/project.ts';

const ID = /\b[A-Z]+_ID\b/g;
const unindented = (text: string) => text.replace(/^ +/gm, '');

test('the tutorial works as it is written', { timeout: 240_000 }, async () => {
  const project = await emptyProject();
  const config = join(project.folder, 'bridle.config.ts');
  const ids: Record<string, string> = {};
  let dev: Running | undefined;
  let last = { line: '', output: '' };

  async function run(line: string): Promise<string> {
    if (line.startsWith('npm install ')) {
      const names = line.replace(/git\+file:\S+/, 'bridle-harness').split(' ');
      await project.install(names.slice(2));
      return '';
    }
    if (line.startsWith('npx bridle dev')) {
      dev = project.shell(line);
      return dev.printed('Ctrl-C stops it.');
    }
    const { code, stdout, stderr } = await project.shell(line.replace(ID, (name) => ids[name] ?? name)).ended;
    const output = stdout + stderr;
    // A test's outcome is in the block that follows it.
    if (!line.includes('--test')) expect(code, `${line}\n${output}`).toBe(/is awaiting_approval/.test(output) ? 3 : 0);
    return output;
  }

  function patternOf(shown: string): RegExp {
    const lines = shown.split('\n').filter((line) => line !== '' && line !== '…');
    const literal = lines.map((line) => `^${line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*')}$`);
    const source = literal.join('[^]*?').replace(ID, (name) => ids[name] ?? `(?<${name}>\\w+)`);
    return new RegExp(source, 'm');
  }

  const players: Record<string, (text: string) => Promise<void>> = {
    async sh(text) {
      for (const line of text.split('\n')) last = { line, output: await run(line) };
    },
    async text(shown) {
      const pattern = patternOf(shown);
      // The agent goes on in the background after an approval, so a reader may have to look again.
      for (let tries = 10; tries > 0 && last.line.includes('sessions show') && !pattern.test(last.output); tries--) {
        last.output = await run(last.line);
      }
      expect(last.output, last.line).toMatch(pattern);
      Object.assign(ids, pattern.exec(last.output)?.groups);
    },
    async ts(text) {
      const name = /^\/\/ (\S+\.ts)\n/.exec(text)?.[1];
      if (name) await writeFile(join(project.folder, name), text);
      else expect(unindented(await readFile(config, 'utf8'))).toContain(unindented(text));
    },
    async diff(text) {
      const [before = '', after = ''] = text.split('\n').map((line) => line.slice(2));
      const source = await readFile(config, 'utf8');
      expect(source).toContain(before);
      await writeFile(config, source.replace(before, after));
      await dev?.printed('Reloaded the config');
    },
  };

  const page = marked.lexer(await readFile(join(CHECKOUT, 'docs/tutorial.md'), 'utf8'));
  const blocks: { lang?: string; text: string }[] = [];
  marked.walkTokens(page, (token) => void (token.type === 'code' && blocks.push(token)));
  for (const { lang = '', text } of blocks) {
    expect(Object.keys(players), `The language of this block:\n${text}`).toContain(lang);
    await players[lang]?.(text);
  }
  expect(Object.keys(ids)).toEqual(['PROPOSAL_ID', 'SESSION_ID']);
});
