import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resultsFile } from '../../features/jobs/commands/results-file.ts';
import { readRows } from '../../features/jobs/commands/rows-file.ts';
import { messagesOf } from '../../features/jobs/messages.ts';
import { newHome } from '../support/installation.ts';

const folder = await newHome();
async function rowsOf(name: string, content: string | Buffer, expected: string[] = []) {
  await writeFile(join(folder, name), content);
  return readRows(join(folder, name), { expected, note() {} });
}

const ID = '1834567890123456789';
test.for([
  ['a.csv', `id,name\n${ID},"Zoë, Ltd"\n`],
  ['a.csv', Buffer.from(`id;name\r\n;\r\n${ID};Zoë, Ltd\r\n`, 'latin1')],
  ['a.tsv', Buffer.from(`\ufeffid\tname\n${ID}\tZoë, Ltd`, 'utf16le')],
  ['a.csv', `Orders, March\n\nid,name\n${ID},"Zoë, Ltd"`, ['ID']],
  ['a.csv', `\`\`\`csv\nid,name\n${ID},"Zoë, Ltd"\n\`\`\`\n`],
  ['a.json', `[{"id":${ID},"name":"Zoë, Ltd"}]`],
  ['a.json', `{"items":[{"id":${ID},"name":"Zoë, Ltd"}]}`],
  ['a.jsonl', `\ufeff{"id":${ID},"name":"Zoë, Ltd"}\r\n\r\n`],
] as [string, string, string[]?][])('a file is read as it was saved: %#', async ([name, content, expected]) => {
  expect(await rowsOf(name, content, expected)).toEqual([{ id: ID, name: 'Zoë, Ltd' }]);
});

test('a file of one column keeps its commas', async () => {
  expect(await rowsOf('a.csv', 'question\nWell, why?\n', ['question'])).toEqual([{ question: 'Well, why?' }]);
});

test.for([
  ['a.csv', 'Orders\nid,name\n1,Ann', 'line 1 may be a title'],
  ['a.csv', 'Orders,\nid,name\n1,Ann', 'line 1 may be a title'],
  ['a.csv', 'id,name\n1,Ann,Lee', 'line 2: "Lee" is in no column'],
  ['a.csv', 'id,ID\n1,2', 'two columns are named'],
  ['a.csv', 'id,name\n', 'it has no rows'],
  ['a.csv', '', 'it has no rows'],
  ['a.json', '["a"]', 'item 1: expected an object'],
  ['a.jsonl', '{}\n{', 'line 2: expected one JSON object'],
  ['a.xlsx', '', 'its name must end in'],
])('a file that could be misread is refused: %#', async ([name, content, why]) => {
  await expect(rowsOf(name, content)).rejects.toThrow(why);
});

test('a header that the message does not confirm is pointed out', async () => {
  const notes: string[] = [];
  await writeFile(join(folder, 'ids.txt'), 'A-1\nA-2\n');
  readRows(join(folder, 'ids.txt'), { expected: [], note: (text) => notes.push(text) });
  expect(notes).toEqual(['"A-1" is taken as the header, and is not run']);
});

test('a row that puts nothing into the message is refused, unless it has a subject', () => {
  const job = {
    name: 'job',
    input: 'Refund {{id}}',
    rows: [
      { id: 0, who: 'ann' },
      { id: '', who: 'Total' },
    ],
  };
  expect(() => messagesOf(job)).toThrow('Row 2: it has nothing in "id"');
  expect(messagesOf({ ...job, subjectColumn: 'who' })).toHaveLength(2);
});

test('a cell is put in as text, and is no template itself', () => {
  const rows = [{ 'Order ID': '{{note}} $&', note: null, constructor: 7 }, { 'Order ID': 2 }];
  const inputs = (input: string) => messagesOf({ name: 'job', input, rows }).map((message) => message.input);
  expect(inputs('{{ order_id }}|{{note}}|{{constructor}}')).toEqual(['{{note}} $&||7', '2||']);
  expect(inputs('As {"a":{"b":1}}')[1]).toBe('As {"a":{"b":1}}\n\n{"Order ID":2}');
});

test('in the results, text stays text and no column hides another', async () => {
  const path = join(folder, 'out.csv');
  const result = { row: 1, state: 'done', reply: '=1+1\n"a"', output: { id: '@x', delta: -2 }, effects: [] };
  await resultsFile(path)([result], { rows: [{ id: '-1.5', State: '+a;b' }] });
  expect(await readFile(path, 'utf8')).toBe(
    '\ufeffrow,id,input.State,output.id,delta,state,outcome,reason,reply,effects,costUsd,tokens,sessionId\r\n' +
      `1,-1.5,"'+a;b",'@x,-2,done,,,"'=1+1\n""a""",,,,\r\n`,
  );
  expect(() => resultsFile(path, path)).toThrow('it is the file of rows');
  expect(() => resultsFile(join(folder, 'missing/out.csv'))).toThrow('Cannot write');
});
