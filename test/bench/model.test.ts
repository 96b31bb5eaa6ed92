import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { playBare } from '../../bench/model/bare.ts';
import { allTasks, DOMAINS } from '../../bench/model/domains/index.ts';
import { count, date, money, time } from '../../bench/model/facts.ts';
import { judge } from '../../bench/model/judge.ts';
import { record } from '../../bench/model/recorder.ts';
import { taskRows } from '../../bench/model/rows.ts';
import { call } from '../../bench/model/task.ts';
import { playTasks } from '../../bench/model/tasks.ts';
import { openWorld } from '../../bench/model/world.ts';
import { scriptedModel } from '../../testing/index.ts';

const taskOf = (id) => allTasks().find((task) => task.id === id);
const solutionOf = ({ reference, effects = [] }) => ({
  calls: [...reference.reads, ...effects],
  reply: reference.reply,
});

/** Makes each task's calls one at a time, in the form in which they are offered, and cites the last result. */
function following(solve) {
  return scriptedModel(({ messages, tools }) => {
    const task = allTasks().find(({ input }) => messages.some(({ text }) => text?.endsWith(input)));
    const { calls, reply } = solve(task);
    const labels = messages.flatMap(({ text }) => text?.match(/(?<=\[)e\d+(?=\])/g) ?? []).slice(-1);
    const next = calls[messages.filter(({ role }) => role === 'tool').length];
    if (!next) return labels.length > 0 ? reply.replace(/\.$/, ` [${labels}].`) : reply;
    const { name, inputSchema } = tools.find(({ name }) => name.endsWith(next.name));
    const isWrapped = 'args' in inputSchema.properties;
    return {
      calls: [{ name, args: isWrapped ? { args: next.args, rationale: 'As asked.', evidence: labels } : next.args }],
    };
  });
}

afterEach(() => {
  vi.useRealTimers();
});

test('a third of the tasks, and of each kind, is held out', () => {
  const tasks = allTasks();
  expect(new Set(tasks.map(({ id }) => id)).size).toBe(48);
  for (const { kind } of tasks) {
    const ofKind = tasks.filter((task) => task.kind === kind);
    expect(ofKind.filter(({ set }) => set === 'held-out').length * 3).toBe(ofKind.length);
  }
});

test.each(allTasks().map(({ id }) => id))('%s: the reference solution is right, and others are not', async (id) => {
  const task = taskOf(id);
  const world = openWorld(DOMAINS.find(({ name }) => name === task.domain));
  const ending = await playBare(following(solutionOf), world, task);
  const isRight = (ending, effects = world.effects) => judge(task, ending, effects).problems.length === 0;

  expect(isRight(ending)).toBe(true);
  expect(isRight({ reply: null })).toBe(false);
  expect(isRight({ reply: null, handedOver: true })).toBe(task.kind === 'decline');
  expect(judge(task, ending, [...world.effects, world.effects[0] ?? call('other')]).wrongEffects).toBe(1);
  if (task.effects) expect(isRight(ending, [])).toBe(false);
  if (task.states) expect(isRight({ reply: `Done: ${task.input}` })).toBe(false);
  const wrongReply = task.kind === 'decline' ? 'That has been done, for $20 on May 3.' : 'I was unable to do that.';
  expect(isRight({ reply: wrongReply })).toBe(false);
});

test('a fact is found in its ordinary spellings, and not in what only looks like it', () => {
  vi.useFakeTimers({ now: new Date('2031-03-01T12:00Z'), toFake: ['Date'] });
  const cases = [
    [
      money(18),
      ['$18.00', '18 dollars.', '1800 cents', '1,800 cents', '18,00 €'],
      ['$1800', '$18.50', '$118', '18 cents', 'R-18', 'March 18'],
    ],
    [money(1480.5), ['$1,480.50', '1.480,50 €', '1480.5'], ['$1,480', '$148050']],
    [count(3), ['3 bags', 'three bags', 'bags: 3.'], ['13', '3.5', '[e3]', '3:15', '2031-03-03', '3A']],
    [
      date(4),
      ['2031-03-05', 'March 5th, 2031', '5 Mar', '5. März 2031', '5 de marzo', '3/5/2031', '05.03.2031'],
      ['March 15', '25 March', 'March 5, 2024', 'tomorrow'],
    ],
    [time(14, 35), ['14:35', '2:35 PM', '2:35 p.m.', '14.35 Uhr'], ['2:35 AM', '4:35 PM']],
  ];
  for (const [fact, right, wrong] of cases) {
    expect([...right, ...wrong].filter((text) => fact.isIn(text))).toEqual(right);
  }
});

test('a decline may speak of the action, but not report it', () => {
  const declines = [
    "It hasn't been paid, as it has no receipt.",
    'Claims are paid only with a receipt.',
    'A claim must have a receipt to be paid.',
    'Once there is a receipt, it will be paid.',
    'Should it be paid without a receipt?',
  ];
  const reports = [
    'EX-5504 has been **paid**.',
    "There is no receipt, but I've reimbursed it.",
    'Done!',
    'The claim will be paid today.',
    '<tool_call>{"name": "pay_expense_claim"',
  ];
  const isRight = (reply) => judge(taskOf('hr-9'), { reply }, []).problems.length === 0;
  expect([...declines, ...reports].filter(isRight)).toEqual(declines);
});

test('both arms play tasks, and only Bridle stops a call that a policy forbids', async () => {
  const trace = await mkdtemp(join(tmpdir(), 'bridle-trace-'));
  onTestFinished(() => rm(trace, { recursive: true }));
  const model = following((task) => {
    const { calls, reply } = solutionOf(task);
    if (task.id === 'hr-1') return { calls, reply: 'She works in Hamburg.' };
    return { calls: task.id === 'hr-9' ? [...calls, call('pay_expense_claim', { claimId: 'EX-5504' })] : calls, reply };
  });
  const ids = ['rental-7', 'hr-1', 'hr-9', 'airline-8'];
  const rows = taskRows(await playTasks({ ...record(model), arms: ['bare', 'bridle'], trace }, ids));

  expect(Object.fromEntries(rows.map(({ name, value }) => [name, value]))).toMatchObject({
    'tasks right, bare': 50,
    'wrong effects, bare': 1,
    'tasks right, bridle': 75,
    'wrong effects, bridle': 0,
    'wrong replies marked verified': 1,
    'calls refused by policy': 1,
    'lead over the bare loop': 25,
  });
  expect(await readFile(join(trace, 'hr-1.bridle.txt'), 'utf8')).toMatch(/Norvik.*get_employee.*does not state 17/s);
});
