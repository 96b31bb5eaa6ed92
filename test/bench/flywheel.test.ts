import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { flywheel } from '../../bench/flywheel/benchmark.ts';
import { standIn } from '../../bench/flywheel/stand-in.ts';
import { primedMemories } from '../../core/prompt/text.ts';
import { TODAY } from '../../core/wording/index.ts';

test('the stand-in names only what its context does, and believes the latest', () => {
  const wording = (column) => ({ sql: `select ${column} from pets`, needs: new Map([['pets', [column]]]) });
  const nextCall = (...texts) => {
    const memories = texts.map((text, index) => {
      const kind = text.startsWith('select') ? 'procedure' : 'schema';
      return { label: `e${index}`, kind, from: 'tool', name: 'sql_query', text };
    });
    const messages = [{ role: 'user', text: primedMemories(TODAY, memories) }];
    return standIn(() => [wording('mass'), wording('weight')])({ input: '', results: [], messages }).calls[0].args;
  };
  expect(nextCall('vets (mass)')).toEqual({});
  expect(nextCall('vets (mass real, pet int references pets(id))')).toEqual({ tables: ['pets'] });
  expect(nextCall('select weight from pets', 'pets (mass)')).toEqual({ sql: 'select mass from pets' });
  expect(nextCall('pets (mass)', 'select weight from pets')).toEqual({ sql: 'select weight from pets' });
});

test.skipIf(!process.env.BRIDLE_DATABASE_URL)(
  'memory halves the calls for a table that was never asked about, and a rename costs one failure',
  async () => {
    const data = await mkdtemp(join(tmpdir(), 'bridle-flywheel-'));
    onTestFinished(() => rm(data, { recursive: true }));
    const questions = [
      { question: 'How heavy is each animal?', sql: 'select weight from clinic.pets' },
      { question: 'Who works here?', sql: 'select surname from clinic.vets;' },
    ];
    await mkdir(join(data, 'defog'));
    const lines = questions.map((each) => JSON.stringify({ db: 'clinic', ...each }));
    await writeFile(join(data, 'defog/questions.jsonl'), lines.join('\n'));
    await writeFile(
      join(data, 'defog/clinic.sql'),
      "create schema clinic; create table clinic.pets as select 4.5 as weight; create table clinic.vets as select 'Ito' as surname",
    );

    const rows = await flywheel({ data });
    expect(Object.fromEntries(rows.map(({ name, value }) => [name, value]))).toMatchObject({
      'model calls per task, memory off': 4,
      'model calls per task, memory on': 2,
      'right answers, memory on': 1,
      'failures after a rename, clinic': 1,
    });
    expect(rows.filter(({ ok }) => ok === false)).toEqual([]);
  },
);
