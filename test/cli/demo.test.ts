import { expect, onTestFinished, test } from 'vitest';
import type { Finding } from '../../cli/finding.ts';
import type { SessionView } from '../../client/index.ts';
import { type Script, startProvider } from '../support/provider.ts';
import { createProject } from './bridle.ts';

test('demo --serve keeps serving other questions, and plays again at the next start', async () => {
  const project = await createProject();
  onTestFinished(project.remove);
  const first = project.start(['demo', '--serve', '--port', '0']);
  expect(await first.printed('bridle chat')).toMatch(/CR-301 was written once.*Console +http.*Temporal UI +http/s);

  const questions = ['What went wrong for Tidewrack Bistro?', '/approve', 'And SO-4097?', 'Larkfield?', 'Sing'];
  const { stdout } = await project.run(['chat'], { stdin: questions.join('\n') });
  expect(stdout).toMatch(/3 cases short.*credited \$85\.50.*no credit.*already had credit CR-300.*I am a script/s);
  const confined = await project.json<SessionView>('run', 'Tidewrack', '--subject', 'C-14');
  expect(confined.reply?.text).toMatch(/no complaint that matches.*\n- Copperleaf[^\n]*$/s);
  first.child.kill('SIGINT');
  expect((await first.ended).code).toBe(0);

  const second = project.start(['demo', '--serve', '--port', '0']);
  expect(await second.printed('bridle chat')).toMatch(/CR-303 was written once\n✓ Replay +identical/);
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
  const { details, ...rest } = await demoWith(() => ({ text: 'I see no reason for a credit.' }));
  expect(rest).toEqual({ code: 0, model: 'openai/gpt-5.6-luna', statuses: ['note', 'note', 'note', 'ok'] });
  expect(details[1]).toContain('proposed no credit');
});

test('a live model that refuses the key fails the demo', async () => {
  const { code, details } = await demoWith(() => ({ status: 401 }));
  expect(code).toBe(1);
  expect(details[0]).toContain('unauthorized');
});
