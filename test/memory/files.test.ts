import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { batchesOf, readMemoryFiles } from '../../cli/import/files.ts';
import { loadTopics } from '../../memory/topics.ts';

const folder = mkdtempSync(join(inject('scratch'), 'files-'));

function read(name: string, content: string | Buffer, skip?: string[]) {
  writeFileSync(join(folder, name), content);
  return readMemoryFiles([join(folder, name)], { skip }).entries.map(({ item }) => item);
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
  ['d.csv', 'text,Plains\na,b', 'the column "Plains" may mean planes'],
  ['d.csv', 'text,Subject\na,b', 'may mean subjectId'],
  ['d.jsonl', '{"text":"a","plane":["hr"]}', 'line 1: the key "plane" may mean planes'],
  ['d.csv', 'ref,text\na,One\n\na,Two', /line 4: the ref "a" has other text in .*d.csv, line 2/],
  ['d.csv', 'text\nfine\n"open\nnext', 'line 3: a cell opens with a quote that is never closed'],
  ['d.csv', 'text\n"open\nA 27" monitor', 'line 2: a cell opens with a quote that is never closed'],
  ['d.csv', 'ref,text\na,b\ntext,ref\nc,d', 'line 3: the header comes again in another order'],
  ['d.csv', 'ref,text\na,fine\nb,ripe, soft', 'line 3: "soft" is in no column'],
  ['d.jsonl', '{"text":"a"}\n\n{"text":" "}', 'line 3: text: must not be blank'],
  ['d.jsonl', '{"text":"a","space":null}', 'learned outside the spaces'],
  ['d.md', '<!-- nothing -->', 'no memories'],
  ['d.pdf', '', 'must end in'],
])('%s is refused with the cause: %j', (name, content, cause) => {
  expect(() => read(name, content)).toThrow(cause);
});

test.each([
  ['<!-- start -->Refunds take 5 days<!-- end -->', ['Refunds take 5 days']],
  [
    '# Shop\n## Closed on Sundays\n## Hours\nTill six.\n# No pets',
    ['Shop > Closed on Sundays', 'Shop > Hours\n\nTill six.', 'No pets'],
  ],
  ['See [terms].\n\n[terms]: https://example.com/t', ['See [terms].\n\n[terms]: https://example.com/t']],
  ['# Fees <!-- draft -->\nFree <!-- not for long -->now.\n\n- a<!-- b -->', ['Fees\n\nFree now.\n\n- a']],
  ['Write `<!-- a -->`\n\n~~~\n<!-- b -->\n~~~', ['Write `<!-- a -->`\n\n~~~\n<!-- b -->\n~~~']],
  ['Free.[^1]\n\n[^1]: Mondays', ['Free.[^1]\n\n[^1]: Mondays']],
])('Markdown loses nothing that it shows: %j', (content, texts) => {
  expect(read('f.md', content).map(({ text }) => text)).toEqual(texts);
});

test.each([
  ['ref,text\na,A 27" monitor\nb,"Fast" shipping\nc, "x, y" ', ['A 27" monitor', '"Fast" shipping', 'x, y']],
  ['ref,text\na,One\n\ufeffRef, Text,\nb,Two', ['One', 'Two']],
  ['ref,text,subjectId\na,One,ann\na,Two,bob\na,Two,bob', ['One', 'Two', 'Two']],
  [Buffer.from('text\r\ncaf\xe9 \x803', 'latin1'), ['café €3']],
  [Buffer.from('\ufeffref\ttext\r\na\t返金', 'utf16le'), ['返金']],
])('a table is read as people type it: %j', (content, texts) => {
  expect(read('g.csv', content).map(({ text }) => text)).toEqual(texts);
});

test('what is left out is named', () => {
  const path = join(folder, 'h.csv');
  writeFileSync(path, 'Our notes,,\ntext,Remarks,Space\na,b,customer');
  expect(readMemoryFiles([path])).toEqual({
    entries: [{ space: 'customer', item: { text: 'a' } }],
    notes: [expect.stringContaining('"Our notes" is left out'), expect.stringContaining('"Remarks" is left out')],
  });
});

test('two files cannot give one ref two texts', () => {
  const paths = ['One', 'Two'].map((text) => {
    writeFileSync(join(folder, `${text}.csv`), `ref,text\n1,${text}`);
    return join(folder, `${text}.csv`);
  });
  expect(() => readMemoryFiles(paths)).toThrow(/Two.csv: line 2: .*One.csv, line 2/);
});

test('all of a topic file can be recalled', () => {
  const topics = mkdtempSync(join(folder, 'topics-'));
  writeFileSync(
    join(topics, 'a.md'),
    `\ufeff# Shop\n## No pets\n## Prices\n${'- a pear\n'.repeat(500)}- a café`,
    'utf16le',
  );
  const texts = loadTopics(topics).sections.map(({ text }) => text);
  expect(texts[0]).toBe('## No pets');
  expect(texts.at(-1)).toMatch(/^## Prices\n- a pear.*a café$/s);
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

test('a comma is part of the text in a file of one column', () => {
  expect(read('d.csv', 'text\nripe, soft\n"hard, green"').map(({ text }) => text)).toEqual([
    'ripe, soft',
    'hard, green',
  ]);
});
