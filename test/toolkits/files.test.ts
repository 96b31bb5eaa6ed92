import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fileTools } from '../../index.ts';
import { claimHome } from '../../workers/local/home.ts';
import { attempt, contextWith } from './support.ts';

const failure = (text) => ({ kind: 'result', ok: false, text: expect.stringContaining(text) });

function folder(files = {}, options = {}) {
  const base = fs.mkdtempSync(join(tmpdir(), 'bridle-files-'));
  onTestFinished(() => fs.rmSync(base, { recursive: true }));
  const root = join(base, 'root');
  fs.mkdirSync(root);
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), content);
  }
  const [list, read, write, overwrite, remove] = fileTools({ root, ...options });
  const on = (path) => join(root, path);
  const versionOf = async (path) => /version\W+(\w{16})/.exec((await attempt(read, { path })).text)[1];
  return { base, on, list, read, write, overwrite, remove, versionOf };
}

test('a file is written, listed and read', async () => {
  const { list, read, write, on } = folder();
  const { value } = await attempt(write, { path: 'notes/día 1.md', text: 'Olá' });
  expect(fs.readdirSync(on('notes'))).toEqual(['día 1.md']);
  expect((await attempt(list, { path: '.' })).value.entries).toEqual([{ name: 'notes', kind: 'folder' }]);
  expect((await attempt(list, { path: 'notes/' })).value.entries).toMatchObject([{ name: 'día 1.md', bytes: 4 }]);
  const path = 'notes/día 1.md';
  expect((await attempt(read, { path: `./${path}` })).value).toEqual({ path, version: value.version, text: 'Olá' });
});

test('a write can be repeated, and never replaces content, even in a race', async () => {
  const { write, on } = folder();
  const outcomes = await Promise.all(['0', '1', '2', '3'].map((text) => attempt(write, { path: 'a', text })));
  const text = fs.readFileSync(on('a'), 'utf8');
  expect(outcomes.flatMap(({ ok }, index) => (ok ? `${index}` : []))).toEqual([text]);
  expect(await attempt(write, { path: 'a', text })).toMatchObject({ ok: true });
  expect(await attempt(write, { path: 'a', text: 'new' })).toMatchObject(failure('propose to overwrite'));
  expect(fs.readdirSync(on(''))).toEqual(['a']);
});

test('a long listing comes in pages', async () => {
  const { list } = folder(Object.fromEntries(Array.from({ length: 501 }, (_, index) => [`${1000 + index}`, ''])));
  const { entries, next } = (await attempt(list, {})).value;
  expect(entries).toHaveLength(500);
  expect((await attempt(list, { after: next })).value).toEqual({
    entries: [expect.objectContaining({ name: '1500' })],
  });
});

test('reading is bounded, and never guesses an encoding', async () => {
  const files = { full: 'x'.repeat(10), big: 'x'.repeat(11), bom: '\ufeffa', old: Buffer.of(0x80), wide: 'a\0b\0' };
  const { read, write } = folder(files, { maxBytes: 10 });
  const textOf = async (path, encoding) => (await attempt(read, { path, encoding })).value.text;
  expect([await textOf('full'), await textOf('bom')]).toEqual([files.full, 'a']);
  expect([await textOf('old', 'windows-1252'), await textOf('wide', 'utf-16le')]).toEqual(['€', 'ab']);
  for (const path of ['old', 'wide']) expect(await attempt(read, { path })).toMatchObject(failure('not utf-8 text'));
  expect(await attempt(read, { path: 'big' })).toMatchObject(failure('limit of 10 bytes'));
  expect((await attempt(write, { path: 'a', text: 'é'.repeat(6) })).invalid).toContain('text: may be at most 10');
});

test('no path, link or special file leads outside the root', async () => {
  const { base, on, list, read, write, remove } = folder({ '../outside/secret': 'kept', '.env': 'kept', ok: '' });
  fs.symlinkSync(join(base, 'outside'), on('door'));
  fs.symlinkSync(join(base, 'outside/secret'), on('link'));
  fs.symlinkSync(join(base, 'outside/new'), on('dangling'));
  execFileSync('mkfifo', [on('pipe')]);
  for (const path of [
    '../outside/secret',
    join(base, 'outside/secret'),
    'a/../ok',
    'a//b',
    '.env',
    'a\\b',
    'a\0',
    '',
  ]) {
    expect((await attempt(read, { path })).invalid, path).toContain('path: expected a relative path');
  }
  for (const path of ['door/secret', 'door/new', 'link', 'dangling', 'pipe']) {
    for (const [tool, args] of [[list], [read], [write, { text: 'x' }], [remove, { version: 'v' }]]) {
      expect(await attempt(tool, { path, ...args }), path).toMatchObject(failure('a link, a special file'));
    }
  }
  expect((await attempt(list, {})).value.entries).toMatchObject([{ name: 'ok' }]);
  expect(fs.readdirSync(join(base, 'outside'))).toEqual(['secret']);
});

test("Bridle's home is out of reach, below the root or above it", async () => {
  const { on, list, read, write } = folder({ 'state/inner/note': 'kept' });
  await (await claimHome(on('state'))).release();
  expect(await attempt(read, { path: 'state/pid' })).toMatchObject(failure('protected'));
  expect(await attempt(write, { path: 'state/new', text: '' })).toMatchObject(failure('protected'));
  expect((await attempt(list, {})).value.entries).toEqual([]);
  const [, inner] = fileTools({ root: on('state/inner') });
  expect(await attempt(inner, { path: 'note' })).toMatchObject(failure("Bridle's home"));
});

test('errors name no place on disk', async () => {
  const { base, on, list, read, write } = folder({ file: '', 'sub/file': '' });
  const outcomes = await Promise.all([
    ...['missing', 'sub', 'file/below', 'x'.repeat(300)].map((path) => attempt(read, { path })),
    ...['missing', 'file'].map((path) => attempt(list, { path })),
    ...['sub', 'file/below'].map((path) => attempt(write, { path, text: '' })),
    attempt(fileTools({ root: on('missing') })[0], {}),
  ]);
  expect(outcomes.filter(({ ok, text }) => ok !== false || text.includes(base))).toEqual([]);
});

test('other tenants have no files until the config gives them some', async () => {
  const acme = { tenant: 'acme' };
  expect(await attempt(folder({ a: '' }).read, { path: 'a' }, acme)).toMatchObject(failure('`scope`'));
  expect(await attempt(folder({ a: '' }, { scope: 'shared' }).read, { path: 'a' }, acme)).toMatchObject({ ok: true });
  const { read, list } = folder({ 'acme/a': '' }, { scope: 'tenant' });
  expect(await attempt(read, { path: 'a' }, acme)).toMatchObject({ ok: true });
  expect(await attempt(read, { path: 'acme/a' })).toMatchObject(failure('no file'));
  expect((await attempt(list, {}, { tenant: '.' })).value).toEqual({ entries: [] });
});

test('each subject has a folder of its own, whatever its id', async () => {
  const { write, on, base } = folder({}, { scope: 'subject' });
  const ids = ['ann', 'Ann', '..', '../..', 'ann/x', 'é'.repeat(200)];
  for (const id of ids) {
    expect(await attempt(write, { path: 'a', text: id }, { subject: { id } })).toMatchObject({ ok: true });
  }
  expect(fs.readdirSync(on('default'))).toHaveLength(ids.length);
  expect(fs.readdirSync(base)).toEqual(['root']);
  expect(await attempt(write, { path: 'a', text: '' })).toMatchObject(failure('no subject'));
});

test.for([
  ['overwrite', { text: 'new' }],
  ['remove', {}],
])('%s is undone byte for byte, unless the file has changed since', async ([name, rest]) => {
  const bytes = Buffer.of(0, 1, 0xff);
  const { on, versionOf, [name]: tool } = folder({ a: bytes });
  fs.chmodSync(on('a'), 0o660);
  const args = { path: 'a', version: await versionOf('a'), ...rest };
  const context = contextWith();
  const snapshot = await tool.snapshot(args, context);
  expect(await tool.reconcile(args, context)).toEqual({ happened: false });
  expect(await attempt(tool, args)).toMatchObject({ ok: true });
  expect(await tool.reconcile(args, context)).toMatchObject({ happened: true });
  await tool.undo(args, { snapshot }, context);
  expect([fs.readFileSync(on('a')), fs.statSync(on('a')).mode & 0o777]).toEqual([bytes, 0o660]);

  fs.writeFileSync(on('a'), 'edited');
  await expect(tool.undo(args, { snapshot }, context)).rejects.toThrow('has changed since');
  await expect(tool.reconcile(args, context)).rejects.toThrow('not at that version');
  expect(await attempt(tool, args)).toMatchObject(failure('not at that version'));
  expect(fs.readFileSync(on('a'), 'utf8')).toBe('edited');
});

test('of two changes to one version, one runs', async () => {
  const { overwrite, versionOf } = folder({ a: 'old' });
  const version = await versionOf('a');
  const outcomes = await Promise.all(['x', 'y'].map((text) => attempt(overwrite, { path: 'a', version, text })));
  expect(outcomes.filter(({ ok }) => ok)).toHaveLength(1);
});
