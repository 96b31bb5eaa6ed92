import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runInFolder } from '../../features/guests/population/folder.ts';
import { sha256 } from '../../values/digest.ts';
import { createProject } from '../cli/bridle.ts';

const scenario = (rounds: number) => `
rounds: ${rounds}
concurrency: 1
members:
  - { name: ada, agent: hosted, probeMode: harness, persona: { bio: A baker } }
  - { name: bo, agent: hosted, backends: [forum] }
  - { name: cy, agent: native, count: 1, backends: [forum] }
backends: [{ name: forum, exclude: [erase] }, ballot]
probes: [{ question: How many times have you posted? }]
reviews: [{ tool: vote, decision: approve }]
expect: { states: { ballot: { voters: [ada] } } }
`;

test('natives and guests share a chain of backends, are probed, and go on from a checkpoint', async () => {
  const project = await createProject();
  onTestFinished(project.remove);
  const read = (name: string) => readFile(join(project.folder, 'run', name), 'utf8');
  const rowsOf = async (name: string) =>
    (await read(name))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const play = async (rounds: number, ...flags: string[]) => {
    await writeFile(join(project.folder, 'town.yaml'), scenario(rounds));
    return project.run(['eval', 'population', 'town.yaml', '--out', 'run', ...flags]);
  };
  await copyFile(join(import.meta.dirname, 'town.mjs'), join(project.folder, 'bridle.config.mjs'));

  expect(await play(1)).toMatchObject({ code: 0, stdout: expect.stringContaining('town passed after 1 round.') });
  expect(await play(2, '--resume')).toMatchObject({ code: 0, stderr: expect.not.stringContaining('Round 1') });

  const { backends, usage, files } = JSON.parse(await read('manifest.json'));
  const posts = ['ada', 'bo', 'cy-1', 'ada', 'bo', 'cy-1'].map((member, index) => `${member}: ${index} so far`);
  expect(backends).toEqual({
    forum: { state: { posts, most: 1 }, calls: 6, failures: 0 },
    ballot: { state: { voters: ['ada'] }, calls: 2, failures: 1 },
  });
  for (const { name, sha256: digest } of files) expect(sha256(await read(name))).toBe(digest);

  // Each member remembers both rounds, and no earlier probe.
  const events = await rowsOf('harness_events.jsonl');
  const probed = events.filter(({ kind, episode }) => kind === 'probe_answered' && episode === 2);
  expect(probed.map(({ agent_name, runtime, mode, answer }) => [agent_name, runtime, mode, answer])).toEqual([
    ['ada', 'fake', 'harness', '2 posts, 1 question'],
    ['bo', 'fake', 'model', '2 posts, 1 question'],
    ['cy-1', 'native', 'model', '2 posts, 1 question'],
  ]);
  expect(events.filter(({ kind }) => kind === 'tool_failed')).toMatchObject([
    { action: 'vote', backend: 'ballot', episode: 2 },
  ]);

  const prompts = await rowsOf('prompts_and_responses.jsonl');
  expect(prompts[0]).toMatchObject({
    agent_name: 'ada',
    phase: 'act',
    prompt: { system: expect.stringContaining('A baker') },
  });
  expect(prompts[1].prompt).toEqual({ kept: 1, messages: [expect.anything(), expect.anything()] });
  expect(usage.total).toMatchObject({ modelCalls: prompts.length, inputTokens: 10 * prompts.length });
  expect([usage.byPhase.probe.modelCalls, usage.byRuntime.native.modelCalls]).toEqual([6, 6]);

  const out = join(project.folder, 'run');
  await writeFile(join(out, 'checkpoint.json'), '{');
  await expect(runInFolder(undefined, { out, resume: true } as never)).rejects.toThrow('checkpoint.json is damaged');
});
