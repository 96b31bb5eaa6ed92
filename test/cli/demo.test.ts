import { expect, onTestFinished, test } from 'vitest';
import type { SessionView } from '../../client/index.ts';
import type { Finding } from '../../config/finding.ts';
import { type Script, startProvider } from '../support/provider.ts';
import { createProject } from './bridle.ts';

test('demo --serve keeps serving other questions, and plays again at the next start', async () => {
  const project = await createProject();
  onTestFinished(project.remove);
  const first = project.start(['demo', '--serve', '--port', '0']);
  const shown = await first.printed('bridle chat');
  expect(shown).toMatch(/CR-301 was written once.*Console +http.*Temporal UI +http/s);
  expect(shown).toMatch(/primed with nothing\n.*list_reports.*primed with \[e\d\][^\n]*temperature_excursions/s);
  expect(shown).toMatch(/✓ Memory +the first question took 3 model calls .* the reworded one 2 model calls/);

  const questions = ['What went wrong for Tidewrack Bistro?', '/approve', 'And SO-4097?', 'Larkfield?', 'Sing'];
  const { stdout } = await project.run(['chat'], { stdin: questions.join('\n') });
  expect(stdout).toMatch(/6 of 9 cases.*credited \$85\.50.*no credit.*already had credit CR-300.*I am a script/s);
  expect(stdout).not.toMatch(/unverified|not verified/i);
  const other = await project.json<SessionView>('run', 'Which orders were delivered short?', '--subject', 'C-12');
  expect([other.usage.modelCalls, other.reply?.text]).toEqual([3, expect.stringMatching(/^- order SO-4098[^\n]*$/)]);
  const confined = await project.json<SessionView>('run', 'Tidewrack', '--subject', 'C-14');
  expect(confined.reply?.text).toMatch(/no complaint that matches.*\n- Copperleaf[^\n]*$/s);
  first.child.kill('SIGINT');
  expect((await first.ended).code).toBe(0);

  const second = project.start(['demo', '--serve', '--port', '0']);
  expect(await second.printed('bridle chat')).toMatch(
    /CR-303 was written once\n✓ Replay +identical\n.*both were primed/,
  );
});

async function demoWith(script: Script) {
  const provider = await startProvider(script);
  const project = await createProject({ OPENAI_API_KEY: 'sk-mock', OPENAI_BASE_URL: `${provider.url}/v1` });
  onTestFinished(project.remove);
  onTestFinished(provider.close);
  const { code, stdout } = await project.run(['demo', '--json']);
  const { checks, model }: { checks: Finding[]; model: string } = JSON.parse(stdout);
  return { code, model, statuses: checks.map(({ status }) => status), details: checks.map(({ detail }) => detail) };
}

test('a live model that proposes nothing is reported as such', async () => {
  const { details, ...rest } = await demoWith(() => ({ text: 'There is no reason for a credit.' }));
  expect(rest).toEqual({ code: 0, model: 'openai/gpt-6-luna', statuses: ['ok', 'note', 'note', 'ok', 'note'] });
  expect(details[1]).toContain('proposed no credit');
});

test('a live model that refuses the key fails the demo', async () => {
  const { code, details } = await demoWith(() => ({ status: 401 }));
  expect(code).toBe(1);
  expect(details[0]).toContain('unauthorized');
});
