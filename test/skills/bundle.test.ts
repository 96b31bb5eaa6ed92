import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { asLoaded, skillBundle } from '../../features/skills/bundle.ts';
import { composeSkills, skillsFor } from '../../features/skills/compose.ts';
import { readSkills } from '../../features/skills/folder.ts';
import { firstMatch } from '../../features/skills/patterns.ts';
import { fallOf } from '../../features/skills/production.ts';

const parse = (fields: object) => skillBundle.parse({ name: 'a', description: 'About', ...fields });
const blocking = (pattern: string) => ({ guardrails: [{ on: 'output', pattern, reason: 'No' }] });

describe('composition', () => {
  const agent = {
    tools: ['order', 'lot', 'refund', 'recall'].map((name) => ({ name })),
    budgets: { modelCalls: 20, toolCalls: 50, writes: 5, callsPerReply: 64 },
  };
  const all = [
    { name: 'a.qc', prompt: 'QC', appliesTo: { roles: ['qc'] }, tools: ['lot', 'shell'], ...blocking('two') },
    {
      name: 'z.base',
      prompt: 'BASE',
      tools: ['order'],
      budgets: { turn: { writes: 0, modelCalls: 99 }, session: { usd: 2 } },
    },
    { name: 'm.tone', prompt: 'TONE', budgets: { session: { usd: 1, time: '1m' } }, ...blocking('one') },
    { name: 'dock', prompt: 'DOCK', appliesTo: { roles: ['dock'] }, tools: ['refund'] },
    { name: 'public', prompt: 'PUBLIC', appliesTo: { audiences: ['customer'] } },
  ].map((fields) => asLoaded(parse(fields)));
  const forQc = (skills) =>
    composeSkills(agent, skillsFor(skills, { workRole: 'qc', audience: 'operator' }), ['recall']);

  test('the specific follows the general, tool lists add up within the catalog, and the strictest limit holds', () => {
    const { tools, budgets, skills } = forQc(all);
    expect(skills.prompt.match(/^[A-Z]+$/gm)).toEqual(['TONE', 'BASE', 'QC']);
    expect(tools.map(({ name }) => name)).toEqual(['order', 'lot', 'recall']);
    expect(budgets).toEqual({ modelCalls: 20, toolCalls: 50, writes: 0, callsPerReply: 64 });
    expect(skills.caps).toEqual({ usd: 1, timeMs: 60_000 });
    expect(skills.guardrails.output.map(({ pattern }) => pattern)).toEqual(['one', 'two']);
    expect(forQc(all.toReversed())).toEqual(forQc(all));
  });

  test('an agent with no bundle is unchanged', () => expect(forQc([])).toBe(agent));
});

test('a pattern that would backtrack for ever is answered, and disguised text is seen through', () => {
  expect(firstMatch(parse(blocking('^(a+)+$')).guardrails, `${'a'.repeat(50_000)}!`)).toBeUndefined();
  expect(firstMatch(parse(blocking('free')).guardrails, 'ＦＲ\u200bEE')?.reason).toBe('No');
});

const greets = { name: 'greets', input: 'hi', expect: { contains: 'Hello' } };

test.each([
  [blocking('(?<=a)b'), 'is not RE2 syntax'],
  [blocking('(.*x){900}'), 'is too large'],
  [blocking('refund|'), 'would block everything'],
  [{ name: '../up' }, 'expected lowercase letters'],
  [{ scenarios: [greets, greets] }, 'is the name of two scenarios'],
  [{ scenarios: [{ ...greets, session: 'S1' }] }, 'a bundle is never erased'],
  [{ appliesTo: { roles: ['qc'] }, scenarios: [{ ...greets, role: 'dock' }] }, 'would not load the bundle'],
])('%j is refused', (fields, message) => expect(() => parse(fields)).toThrow(message));

test.each([
  [[30, 0.7], [30, 1], true],
  [[29, 0], [500, 1], false],
  [[500, 0], [29, 1], false],
  [[30, 0.8], [30, 0.95], false],
  [[500, 0.91], [500, 1], false],
  [[500, 0.8], [500, 0.9], true],
])('sessions and score of %j after %j: a fall is %s', (now, before, isFall) => {
  const scored = ([sessions, score]) => ({ sessions, score });
  expect(fallOf(scored(now), scored(before), { minSessions: 30, drop: 0.1 }) !== undefined).toBe(isFall);
});

describe('folders', () => {
  const scratch = mkdtempSync(join(tmpdir(), 'bridle-skills-'));
  afterAll(() => rmSync(scratch, { recursive: true }));
  function folderOf(files: Record<string, string | Buffer>): string {
    const folder = join(mkdtempSync(join(scratch, 'case-')), 'pdf-forms');
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    return folder;
  }
  const MAIN = '---\nname: pdf-forms\ndescription: Fills forms\n---\nStep one.\n\n---\nStep two.\n';

  test("another agent's skill is read with its references, and without its scripts, links and permissions", () => {
    const folder = folderOf({
      'SKILL.md':
        '---\nname: PDF Forms\ndescription: Use when: a form is due\nallowed-tools: Bash(git:*) Read\n---\nGo.',
      'references/FORMS.md': 'Fields',
      'scripts/fill.py': 'print(1)',
      'assets/logo.png': Buffer.from([0x89, 0x50, 0]),
      '.env': 'KEY=1',
    });
    writeFileSync(join(scratch, 'private.md'), 'Private');
    symlinkSync(join(scratch, 'private.md'), join(folder, 'references/link.md'));
    const [{ bundle, notes }] = readSkills(dirname(folder));
    const files = { 'references/FORMS.md': 'Fields' };
    expect(bundle).toEqual(
      parse({ name: 'pdf-forms', description: 'Use when: a form is due', prompt: 'Go.', load: 'on_demand', files }),
    );
    expect(notes.map((note) => note.split(' ')[0])).toEqual([
      'allowed-tools',
      'assets/logo.png',
      'references/link.md',
      'scripts/',
    ]);
  });

  test('a copy saved on Windows is the same bundle', () => {
    const [plain] = readSkills(folderOf({ 'SKILL.md': MAIN }));
    expect(plain.bundle.prompt).toBe('Step one.\n\n---\nStep two.');
    expect(readSkills(folderOf({ 'skill.md': `\ufeff${MAIN.replaceAll('\n', '\r\n')}` }))).toEqual([plain]);
  });

  test.each([
    [{ 'SKILL.md': '# No front matter' }, 'SKILL.md: it must start with a name and a description'],
    [{ 'SKILL.md': '---\nname: a\n---' }, 'description:'],
    [{ 'SKILL.md': '---\nname: a\nname: b\n---' }, 'at line 3'],
    [{ 'SKILL.md': Buffer.from(MAIN, 'utf16le') }, 'save it as UTF-8'],
    [
      { 'SKILL.md': '---\nname: a\ndescription: b\nguardrails: []\n---' },
      'guardrails: move it from SKILL.md to bridle.yaml',
    ],
    [{ 'SKILL.md': MAIN, 'bridle.yml': '' }, 'rename bridle.yml'],
    [{ 'SKILL.md': MAIN, 'bridle.yaml': 'guardrail: []' }, /bridle\.yaml: .*guardrail/],
    [{ 'SKILL.md': MAIN, 'scenarios/a.yaml': 'name: a\ninput: hi' }, /a\.yaml.*checks nothing/],
    [{ 'SKILL.md': MAIN, 'bridle.yaml': 'threshold: 0.9', 'scenarios.yaml': '' }, 'there is nothing to score'],
    [{ 'a/SKILL.md': MAIN, 'b/SKILL.md': MAIN }, 'two skills are named pdf-forms'],
    [{ 'a/SKILL.md': MAIN, 'b/notes.md': '' }, 'there is no SKILL.md in it'],
  ])('case %# is refused with %s', (files, message) => expect(() => readSkills(folderOf(files))).toThrow(message));
});
