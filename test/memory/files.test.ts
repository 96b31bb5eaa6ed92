import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { batchesOf, readMemoryFile } from '../../cli/import/files.ts';

const folder = mkdtempSync(join(inject('scratch'), 'files-'));

function read(name: string, content: string | Buffer, skip?: string[]) {
  writeFileSync(join(folder, name), content);
  return readMemoryFile(join(folder, name), skip).map(({ item }) => item);
}

test('Markdown gives a memory for each section, whose ref survives an edit', () => {
  const page = (days: number) =>
    `\ufeff---\r\ntitle: x\r\n---\r\n# Shop\r\n## Returns\r\nIn ${days} days.\r\n\r\n~~~\r\n# code\r\n~~~\r\n\r\nHours\r\n-----\r\nTill six.`;
  const items = read('a.md', page(30));
  expect(items.map(({ text }) => text)).toEqual([
    'Shop > Returns\n\nIn 30 days.\n\n~~~\n# code\n~~~',
    'Shop > Hours\n\nTill six.',
  ]);
  expect(read('a.md', page(14)).map(({ ref }) => ref)).toEqual(items.map(({ ref }) => ref));
});

test('a long table is cut between rows, which keep their headings', () => {
  const rows = Array.from({ length: 200 }, (_, number) => `| sku${number} | ${number} |`);
  const items = read('b.md', ['| Item | Price |', '|---|---|', ...rows].join('\n'));
  expect(new Set(items.map(({ ref }) => ref)).size).toBeGreaterThan(3);
  expect(items.at(-1).text).toContain('Item: sku199; Price: 199');
});

test.each([
  'ref,text,subjectId\na,"Ripe, ""soft""\nfruit",c1\n',
  '\ufeffOur notes;;\r\n\r\n Ref ;TEXT;Subject ID;\r\n;;\r\na;"Ripe, ""soft""\r\nfruit"; c1 ;\r\n',
  'text\tsubject_id\tref\r"Ripe, ""soft""\rfruit"\tc1\ta',
])('CSV is read as a spreadsheet saves it: %j', (content) => {
  expect(read('c.csv', content)).toEqual([{ ref: 'a', text: 'Ripe, "soft"\nfruit', subjectId: 'c1' }]);
});

test.each([
  ['d.csv', 'question,answer\na,b', 'a column "text"'],
  ['d.csv', 'text,colour\na,b', 'the column "colour"'],
  ['d.csv', 'text\nfine\nripe, soft', 'line 3: "soft" is in no column'],
  ['d.csv', Buffer.from('text\ncafé', 'latin1'), 'not UTF-8'],
  ['d.jsonl', '{"text":"a"}\n\n{"text":" "}', 'line 3: text: must not be blank'],
  ['d.jsonl', '{"text":"a","space":null}', 'learned outside the spaces'],
  ['d.md', '# Only a title', 'no memories'],
  ['d.pdf', '', 'must end in'],
])('%s is refused with the cause: %j', (name, content, cause) => {
  expect(() => read(name, content)).toThrow(cause);
});

test('a column or key can be skipped', () => {
  expect(read('e.csv', 'text,Remarks\na,b', ['remarks'])).toEqual([{ text: 'a' }]);
  expect(read('e.jsonl', '{"text":"a","remarks":"b"}', ['remarks'])).toEqual([{ text: 'a' }]);
});

test('batches keep within the limits of a request', () => {
  const sizes = (length: number, text: string) =>
    batchesOf(Array.from({ length }, () => ({ item: { text } }))).map(({ items }) => items.length);
  expect(sizes(1001, 'a')).toEqual([1000, 1]);
  expect(sizes(100, '語'.repeat(20_000))).toEqual([34, 34, 32]);
});
