// Forks, hand-offs and paused calls, as the built command shows them.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { createProject } from '../cli/bridle.ts';
import { useHarness } from '../support/harness.ts';
import { DESK, frontDesk } from './front-desk.ts';

const { config, paid } = frontDesk();
const bridle = await useHarness(config);
const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.operator });
afterAll(() => project.remove());

/** The arguments of the suggested command that has these words. */
const suggested = (text: string, words: string) =>
  new RegExp(`bridle (sessions ${words} \\w+ \\w+)`).exec(text)?.[1].split(' ') ?? [];

describe.concurrent('the command', () => {
  test('takes a turn again, and says that its effect came from the record', async () => {
    const { id, turn } = await bridle.run('pay Ada', DESK);
    const { code, stdout, stderr } = await project.run(['fork', id, '--turn', turn.turnId]);
    expect(stdout).toContain('Here it is');
    expect(stderr).toContain(`Forked from session ${id}`);
    expect(stderr).toContain(`pay was not run again: its result is from the record of session ${id}`);
    expect([code, paid]).toEqual([0, ['Ada']]);
  });

  test('replaces a session, with another message and other instructions', async () => {
    const { id } = await bridle.run('transfer me', DESK);
    await writeFile(join(project.folder, 'prompt.md'), 'Be a pirate.');
    const { stdout, stderr } = await project.run(['fork', id, 'hello', '--instructions', 'prompt.md', '--replace']);
    expect(stdout).toBe('Arr!\n');
    expect((await bridle.reaches(id, 'closed')).closeReason).toBe('replaced');
    const [source, fork] = await Promise.all(
      [id, /Session (\w+) is idle/.exec(stderr)[1]].map((each) => project.run(['chat', '--session', each])),
    );
    expect(source.stdout).toMatch(/desk handed the conversation to billing.*A fork has replaced/s);
    expect(fork.stdout).toMatch(/Forked from.*Earlier, the user said: transfer me.*> hello/s);
  });

  test("says that a client tool's result is awaited, and takes it", async () => {
    const { code, stdout } = await project.run(['run', 'locate me', '--agent', 'desk']);
    expect(stdout).toContain("locate waits for its result from the user's client");
    expect(stdout).toContain('\\u202e');
    expect(code).toBe(3);
    const answer = suggested(stdout, 'answer');
    expect((await project.run([...answer, '--result', 'null'])).stderr).toContain('not null');
    expect((await project.run([...answer, '--result', '{"city":"Oslo"}'])).code).toBe(0);
    expect((await bridle.reaches(answer[2], 'idle')).reply.text).toContain('Here it is');
  });

  test('a chat says that a child waits for a credential, and takes it from stdin', async () => {
    const chat = project.start(['chat', '--agent', 'desk']);
    chat.child.stdin.write('ask the clerk\n');
    const shown = await chat.printed('reads it from stdin', 15_000);
    expect(shown).toMatch(/clerk was given a task.*ask_clerk waits for the user's credentials: calendar/s);
    await project.run(suggested(shown, 'credential'), { stdin: 'secret\n' });
    await chat.printed('Here it is');
    chat.child.stdin.end();
    expect((await chat.ended).code).toBe(0);
  });
});
