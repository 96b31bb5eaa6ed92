import { readFileSync } from 'node:fs';
import { normalize } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadConfigFile } from '../../workers/config-file.ts';

test('the steps at the top of the Compose file give a clone the config that it mounts', async () => {
  const text = readFileSync('docker-compose.temporal.yml', 'utf8');
  const [{ source }] = parse(text, { merge: true }).services['bridle-api'].volumes;
  const [, example] = /^# +cp -n (\S+) \./m.exec(text);
  expect(normalize(`examples/${/:-(.*)}/.exec(source)[1]}`)).toBe(example);
  expect(await loadConfigFile(example)).toHaveProperty('instructions');
});
