import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { RULEBOOK } from '../../workers/features.ts';

const PAGE = `import { createClient, type EventType } from ${JSON.stringify(resolve('dist/client/index.js'))};

const client = createClient({ url: location.origin, apiKey: 'key' });
// @ts-expect-error An argument is not \`any\`.
client.sessions.send('id', { input: 1 });
// @ts-expect-error Nor is a result.
client.sessions.get('id').then((session) => session.missing);
export const events: EventType[] = ${JSON.stringify(Object.keys(RULEBOOK.events))};
`;

test("the client's published types serve a browser project, and have every feature's events", async () => {
  const folder = await mkdtemp(join(tmpdir(), 'bridle-types-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, 'page.ts'), PAGE);
  const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'preserve', '--lib', 'es2023,dom'];
  const checking = promisify(execFile)(resolve('node_modules/.bin/tsc'), [...options, 'page.ts'], { cwd: folder });
  await expect(checking.catch((failure) => failure)).resolves.toMatchObject({ stdout: '' });
});
