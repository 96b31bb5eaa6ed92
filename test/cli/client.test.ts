import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { DevFile } from '../../cli/dev-file.ts';
import type { Waits } from '../../cli/waits.ts';
import type { Page, Proposal, SessionEvent, SessionView } from '../../client/index.ts';
import { type Provider, startProvider } from '../support/provider.ts';
import { createProject, type Project, type Running } from './bridle.ts';
import { CONFIG, shopModel } from './shop.ts';

let provider: Provider;
let project: Project;
let dev: Running;

beforeAll(async () => {
  provider = await startProvider(shopModel());
  project = await createProject({ ANTHROPIC_API_KEY: 'sk-mock', ANTHROPIC_BASE_URL: provider.url });
  await writeFile(join(project.folder, 'bridle.config.ts'), CONFIG);
  dev = project.start(['dev', '--port', '0']);
  await dev.printed('Bridle is running');
});
afterAll(async () => {
  await project.remove();
  await provider.close();
});

const ask = (input: string) => project.json<SessionView & Waits>('run', input);
const shown = async (id: string) => (await project.run(['sessions', 'show', id])).stdout;
const idIn = (text: string, pattern: RegExp) => pattern.exec(text)?.[0] ?? '';
const SESSION = /(?<=Session )\w{26}/;

describe('run', () => {
  test('prints the reply with its evidence, and passes on subject and metadata', async () => {
    const { code, stdout } = await project.run(['run', 'look A1', '--subject', 'c7', '--metadata', '{"shop":"n"}']);
    expect(stdout).toContain('"subject":{"id":"c7"},"metadata":{"shop":"n"}');
    expect(stdout).toMatch(/Evidence\n {2}\[e\d\] {2}get_order \{"orderId":"A1"\}/);
    expect(code).toBe(0);
    expect((await project.run(['sessions', '--subject', 'c7'])).stdout).toMatch(
      /^ID .*\n\w{26} +idle +default +c7 .*\n$/,
    );
  });

  test('reads stdin, and goes on with a session', async () => {
    const { id } = await ask('one');
    expect((await project.run(['run', '-', '--session', id], { stdin: 'two\n' })).stdout).toBe('You said: two\n');
  });

  test('marks an unverified reply', async () => {
    expect(await project.run(['run', 'invent'])).toMatchObject({
      code: 4,
      stdout: expect.stringMatching(/^Unverified/),
    });
  });

  test('names an agent that does not exist', async () => {
    const { code, stderr } = await project.run(['run', 'hi', '--agent', 'nobody']);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('no agent named "nobody"') });
  });
});

describe('review', () => {
  test('a proposal is approved with an edit, once, and the session replays', async () => {
    const { code, stdout, stderr } = await project.run(['run', 'refund A2 5000']);
    const id = idIn(stdout, /(?<=bridle proposals approve )\w+/);
    const session = idIn(stderr, SESSION);
    expect(code).toBe(3);
    expect((await project.run(['proposals'])).stdout).toContain(id);
    expect(await project.json('proposals', 'approve', id, '--digest', 'old')).toMatchObject({
      error: { code: 'stale_digest' },
    });

    const edit = ['--args', '{"orderId":"A2","cents":2500}', '--reason', 'half'];
    expect((await project.run(['proposals', 'approve', id, ...edit])).stdout).toContain('edited arguments: half');
    await expect.poll(() => shown(session), { timeout: 20_000 }).toContain('{"refunded":2500}');
    expect((await project.run(['proposals', 'reject', id])).stderr).toContain('already approved');
    expect((await project.json<Page<Proposal>>('proposals', '--session', session)).items).toEqual([]);

    const following = project.start(['sessions', 'events', session, '--follow']);
    await project.run(['sessions', 'close', session]);
    const { items } = await project.json<Page<SessionEvent>>('sessions', 'events', session);
    expect((await following.ended).stdout.trimEnd().split('\n')).toHaveLength(items.length);
    expect(await project.run(['replay', session])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('identical'),
    });
  });

  test('nothing that a model or a tool wrote can drive the terminal or forge a field', async () => {
    const { id, proposals } = await ask('refund hostile 5000');
    const proposal = proposals[0]?.id ?? '';
    expect(proposals[0]?.args.note).toContain('\u202e');
    const commands = [['proposals'], ['proposals', 'show', proposal], ['sessions', 'events', id]];
    for (const args of [...commands, ['chat', '--session', id], ['proposals', '--json']]) {
      const { stdout } = await project.run(args);
      expect(stdout).toContain('\\u202e');
      expect(stdout).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]/u);
      expect(stdout).not.toMatch(/^\s*Action +harmless/m);
    }
  });

  test('a dead letter is retried, and then its result is supplied', async () => {
    const { id, deadLetters } = await ask('look down');
    await project.run(['dead-letters', 'retry', deadLetters[0]?.id ?? '']);
    const list = async () => (await project.run(['dead-letters', '--session', id])).stdout;
    await expect.poll(list, { timeout: 20_000 }).toContain('The shop is down');
    await project.run(['dead-letters', 'supply', idIn(await list(), /letter_\w+/), '{"found":true}']);
    await expect.poll(() => shown(id), { timeout: 20_000 }).toContain('supplied by a person for get_order');
  });

  test('a suspended session queues a message until it is resumed', async () => {
    const { id } = await ask('one');
    await project.run(['sessions', 'suspend', id]);
    const { code, stdout } = await project.run(['run', 'two', '--session', id]);
    expect(code).toBe(3);
    expect(stdout).toContain(`bridle sessions resume ${id}`);
    expect(stdout).not.toContain('You said');
    await project.run(['sessions', 'resume', id]);
    await expect.poll(() => shown(id), { timeout: 20_000 }).toContain('You said: two');
  });

  test('a replay that diverges fails', async () => {
    const diff = [{ seq: 7, detail: 'It differs', paths: [{ path: 'data.cents', recorded: 1, replayed: 2 }] }];
    const body = JSON.stringify({ mode: 'full_replay', verdict: 'diverged', events: 6, diff });
    const server = createServer((_, response) => response.end(body)).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const env = { BRIDLE_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, BRIDLE_API_KEY: 'key' };
    expect(await project.run(['replay', 'A'], { env })).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/Event 7: It differs\n.*data.cents +1 +2/s),
    });
  });
});

describe('chat', () => {
  test('takes piped lines in turn, with inline decisions', async () => {
    const stdin = 'refund B1 5000\n/approve\nrefund B2 5000\n/reject too much\n';
    const { code, stdout } = await project.run(['chat'], { stdin });
    expect(stdout).toMatch(
      /→ get_order.*Proposal.*approved by reviewer.*"refunded":5000.*> refund B2.*Reason: too much/s,
    );
    expect(code).toBe(0);
  });

  test('with one key it names the deciding command, and carries on when someone else decides', async () => {
    const { url, keys }: DevFile = JSON.parse(await readFile(project.devFile, 'utf8'));
    const chat = project.start(['chat'], { BRIDLE_URL: url, BRIDLE_API_KEY: keys.operator });
    chat.child.stdin.write('refund B3 7000\n');
    await project.run(['proposals', 'approve', idIn(await chat.printed('proposals approve'), /proposal_\w+/)]);
    await chat.printed('Result: [');
    chat.child.stdin.end();
    expect((await chat.ended).code).toBe(0);
  });

  test('marks a draft that a retry replaces', async () => {
    expect((await project.run(['chat'], { stdin: 'stumble\n' })).stdout).toMatch(
      /Hel \[draft discarded\]\n.*\nHello\n/,
    );
  });

  test('streams, stops the turn at Ctrl-C, and can be resumed', async () => {
    const chat = project.start(['chat']);
    chat.child.stdin.write('hang\n');
    const id = idIn(await chat.printed('Thinking'), SESSION);
    chat.child.kill('SIGINT');
    await chat.printed('The turn was stopped.');
    chat.child.stdin.end();
    expect((await chat.ended).stderr).toContain(`bridle chat --session ${id}`);

    const { stdout } = await project.run(['chat', '--session', id, '--json'], { stdin: 'again\n' });
    const events = stdout
      .trimEnd()
      .split('\n')
      .map((line): SessionEvent => JSON.parse(line));
    expect(events.find(({ type }) => type === 'agent.replied')).toMatchObject({ data: { text: 'You said: again' } });
  });
});

describe('a running bridle dev', () => {
  test('has keys for each tenant', async () => {
    expect(await project.json('run', 'hi', '--tenant', 'acme')).toMatchObject({ tenant: 'acme', status: 'idle' });
  });

  test("outlives a tool's unhandled rejection, and does not log its text", async () => {
    expect((await ask('look careless')).status).toBe('idle');
    expect(await dev.printed('A rejected promise was not handled')).not.toContain('tenant secret');
  });

  test('is not disturbed by a second dev, by doctor or by the demo', async () => {
    const before = await readFile(project.devFile, 'utf8');
    const sessions = await project.json('sessions');
    expect(await project.run(['dev'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`pid ${dev.child.pid}`),
    });
    expect(await project.run(['doctor'])).toMatchObject({ code: 0, stdout: expect.stringContaining('running at') });

    const demo = await project.run(['demo'], { env: { ANTHROPIC_API_KEY: '', BRIDLE_DATABASE_URL: 'not used' } });
    expect(demo.stdout).toMatch(/scripted model.*11\.6 °C.* \[e\d\].*CR-301 +CP-701 +\$192\.00.*identical/s);
    expect(demo.code).toBe(0);
    expect(await readFile(project.devFile, 'utf8')).toBe(before);
    expect(await project.json('sessions')).toEqual(sessions);
  });
});
