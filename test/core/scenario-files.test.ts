import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readScenarios } from '../../features/evals/files.ts';

const folder = mkdtempSync(join(tmpdir(), 'bridle-scenarios-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(name: string, content: string) {
  writeFileSync(join(folder, name), content);
  return readScenarios([join(folder, name)]);
}

test('a table as a spreadsheet saves it gives the same scenario as YAML', () => {
  const csv = [
    '\ufeffOur scenarios;;;;;;;;',
    'Name;Turn;Input;Tools;No calls;Contains;Grounded;Max cost USD;Notes',
    'status;1;"Where; and when?";{tool: get_order, result: {cents: 5}};refund, cancel;"007\r\nshipped";TRUE;0,05;ask Ann',
    ';;;;;;;;',
    ';2;Thanks;;;12.50;no;;',
  ];
  const yaml = `
tools: [{ tool: get_order, result: { cents: 5 } }]
turns:
  - input: Where; and when?
    expect: { noCalls: [refund, cancel], contains: ['007', shipped], grounded: true, maxCostUsd: 0.05 }
  - { input: Thanks, expect: { contains: '12.50' } }`;
  expect(read('saved.CSV', csv.join('\r\n'))).toEqual(read('status.yaml', yaml));
});

test.each(['1,250.5', '1.250,5', '$1\u00a0250,50'])('%s is one number', (cost) => {
  expect(read('a.csv', `input;max cost usd\nHi;${cost}`)).toEqual(read('a.csv', 'input;max cost usd\nHi;1250.5'));
});

test.each([
  ['a.yaml', 'input:\u00a0Hi\nexpect: { contains: a }', 'Line 1 has a tab or a no-break space'],
  ['a.yaml', 'input: Hi\nexpect:\n\tcontains: a', 'Line 3 has a tab or a no-break space'],
  ['a.csv', 'input,contians\nHi,Hello', 'the column "contians"'],
  ['a.csv', 'input,contains\nHi,Hello\nBye,', 'line 3: expect: the scenario checks nothing'],
  ['a.csv', 'input,max latency\nHi,10', 'line 2: maxLatency: "10" needs a unit'],
  ['a.csv', 'input;max cost usd\nHi;1,250', 'can be read in two ways'],
  ['a.csv', 'input;output\nHi;{“ok”: true}', 'curly quotes'],
  ['a.csv', 'turn,input,contains\n1,Hi,Hello\n3,Bye,Bye', 'line 3: turn 3 does not follow'],
  ['a.csv', 'subject,input,contains\nann,I am Ann,Hello', 'line 2: name: a row with a subject needs one'],
  ['a.yaml', 'input: Hi # 1 greeting\nexpect:\n  contains: order #A-12 is paid', 'line 3: "#A-12" starts a comment'],
  ['a.yaml', 'input: Hi\nexpect: { contains: 007 }', 'expect.contains[0]'],
  ['a.yaml', 'input: Hi\nexpect: { contains: a }\nexpect: { excludes: b }', 'unique at line 3'],
  [
    'a.yaml',
    '- { name: a, input: Hi, expect: { state: replied } }\n- { name: b, input: Hi, expects: {} }',
    'line 2: Unrecognized key',
  ],
])('%s is refused: %j', (name, content, cause) => {
  expect(() => read(name, content)).toThrow(cause);
});
