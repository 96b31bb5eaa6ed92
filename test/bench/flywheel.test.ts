import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { flywheel } from '../../bench/flywheel/benchmark.ts';
import { states } from '../../bench/flywheel/workload.ts';
import { scriptedModel } from '../../testing/index.ts';

test('a reply may round a value, and not change it', () => {
  const replies = ['About 1,033.8 people.', 'It is 1034.', 'It is 1,033.9.', 'It is 33.82.'];
  expect(replies.map((reply) => states(reply, '1033.8193'))).toEqual([true, true, false, false]);
});

test.skipIf(!process.env.BRIDLE_DATABASE_URL)(
  'a student that cannot write SQL is right only where the harness ran it',
  async () => {
    const data = await mkdtemp(join(tmpdir(), 'bridle-flywheel-'));
    onTestFinished(() => rm(data, { recursive: true }));
    const line = (split, pet, question = `how heavy is ${pet}`) =>
      JSON.stringify({ split, question, sql: `select weight from pets where name = '${pet}'` });
    await mkdir(join(data, 'geoquery'));
    const lines = [line('train', 'rex'), line('dev', 'fido'), line('dev', 'fido', 'the weight of fido')];
    await writeFile(join(data, 'geoquery/questions.jsonl'), lines.join('\n'));
    await writeFile(
      join(data, 'geoquery/database.sql'),
      "create table pets (name text, weight int); insert into pets values ('rex', 31), ('fido', 12)",
    );
    const student = scriptedModel(({ results: [result] }) =>
      result
        ? `It is ${/"(\d+)"/.exec(result.text)[1]}.`
        : { calls: [{ name: 'sql_query', args: { sql: 'select 7' } }] },
    );

    const rows = await flywheel(
      { data, model: '', workloads: ['geoquery'], arms: ['bridle'], taught: [0, 1] },
      student,
    );
    expect(Object.fromEntries(rows.map(({ name, value }) => [name, value]))).toMatchObject({
      'geoquery: Bridle, 0 taught': 0,
      'geoquery: Bridle, 1 taught': 50,
      'geoquery:   where the harness was sure': 100,
    });
  },
);
