// What a script returns, as evidence and as private text.
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { tool } from '../../index.ts';
import { shop, useScripts } from './support.ts';

const STAFF = [
  {
    id: 'E-101',
    name: "Siobhan O'Rourke",
    email: 'siobhan.orourke@example.com',
    team: 'Sales',
    grade: 7,
    salary: 81_250,
    seats: 3,
  },
  {
    id: 'E-102',
    name: 'Tomasz Wieczorek',
    email: 'tomasz.wieczorek@example.com',
    team: 'Legal',
    grade: 9,
    salary: 64_900,
    seats: 4,
  },
];
const staff = tool({
  name: 'list_staff',
  tier: 'read',
  description: 'All employees',
  input: z.object({}),
  private: { salary: 'SALARY', grade: 'GRADE' },
  run: () => STAFF,
});
const quote = tool({
  name: 'quote',
  tier: 'read',
  description: 'Quote for an amount',
  input: z.object({ amount: z.number() }),
  run({ amount }) {
    if (amount > 500_000) throw new Error(`${amount} is too much`);
    return { quoted: amount };
  },
});
const contact = tool({
  name: 'get_contact',
  tier: 'read',
  description: 'One contact',
  input: z.object({ n: z.number() }),
  run: ({ n }) => ({ mail: n < 21 ? null : 'j.kowalczyk@example.com' }),
});
const roster = tool({
  name: 'get_roster',
  tier: 'read',
  description: 'The roster, as CSV',
  input: z.object({}),
  run: () => 'team,mail,hours\nSales,t.wiecz@example.com,31',
});
const page = tool({
  name: 'query',
  tier: 'read',
  description: 'Some rows',
  input: z.object({}),
  run: () => ({ truncated: 'There are more rows than these.', rows: [{ hours: 31 }] }),
});
const { run } = await useScripts({ tools: [...shop(10).tools, staff, quote, contact, roster, page] });

const ORDER = `const order = await get_order('ORD-1005');`;
const ALL = 'const orders = await Promise.all((await list_orders()).map(get_order));';

describe('a figure that the model made up', () => {
  test.each([
    'return 4217',
    'return { balance: 4000 + 217 }',
    'return order.total + 4012',
    'return 42 * 100 + 17',
    'return 9 * 100',
    `return Number('42' + '17')`,
    `return 'The balance is $4,217.'`,
    'let sum = order.total; function add(x) { sum += x } add(4012); return sum',
    'let sum = order.total; [4012].forEach((x) => { sum += x }); return sum',
    'const out = {}; out.balance = order.total * 20.57; return out',
    'const { fee = 4012 } = order; return [order.total + fee]',
    'return Math.max(order.total, 4217)',
    'console.log(4217)',
    `return { 'owes 4217': true }`,
    'return Math.round(Math.random() * order.total * 1000)',
    'const sum = (...all) => all.reduce((a, b) => a + b, 0); return sum(order.total, 4217)',
    'const out = {}; const row = out; row.fee = 4217; return out',
    'const rows = [order]; rows.forEach((o) => { o.total *= 1.0875 }); return rows[0].total',
    'const rows = [order]; for (const o of rows) o.euros = o.total * 0.9231; return rows[0].euros',
    'function convert(o) { o.euros = o.total * 0.9231 } convert(order); return order.euros',
    'class Sum { n = 0; record(x) { this.n += x } } const sum = new Sum(); sum.record(4012); return sum.n + order.total',
    'let fee = 4217; fee *= order.total; return fee',
    `return '42' + '17'`,
    'return (4217.46).toFixed(1)',
    'return [4012].map((fee) => fee + order.total)',
  ])('is withheld from: %s', async (code) => {
    const { result, logs, note } = await run(`${ORDER} ${code}`);
    expect(JSON.stringify(result ?? logs)).toMatch(/^\D*\(withheld\)\D*$/);
    expect(note).toContain('Figures were withheld');
  });

  test('cannot be cited, though the rest of the result can', async () => {
    const code = `${ORDER} return { charged: order.charged, fee: 4217 }`;
    const made = await run(code, { reply: ({ label }) => `The fee is $4,217 [${label}].` });
    expect(made.result).toEqual({ charged: 215.5, fee: '(withheld)' });
    expect(made.session.reply?.verified).toBe(false);
    const real = await run(code, { reply: ({ label }) => `The order was charged $215.50 [${label}].` });
    expect(real.session.reply?.verified).toBe(true);
  });

  test('finds no support in a result that only the script saw', async () => {
    const { session } = await run(`${ALL} return orders.length`, { reply: () => 'One order was charged $215.50.' });
    expect(session.reply?.verified).toBe(false);
  });

  test("is not made a record by a customer's saying it", async () => {
    const session = { audience: 'customer', subject: { id: 'c1' } };
    expect((await run(`${ORDER} return { credit: 900 }`, { says: 'My credit is $900.', session })).result).toEqual({
      credit: '(withheld)',
    });
  });

  test('and a script that called nothing is no record at all', async () => {
    const { session } = await run(`return 'The order has shipped to the warehouse'`, {
      says: 'Where is order ORD-1001?',
      reply: () => 'The order has shipped to the warehouse.',
    });
    expect(session.reply?.verified).toBe(false);
  });
});

test.each([
  ['a threshold', 'const LIMIT = 207.25; return orders.filter((o) => o.charged > LIMIT).length', '', 4],
  [
    'a page size',
    'const out = []; for (let i = 0; i < 10; i += 4) out.push(orders.slice(i, i + 4).length); return out',
    '',
    [4, 4, 2],
  ],
  ['a counter', 'let n = 0; for (const o of orders) if (o.total >= 203) n += 1; return n', '', 7],
  ['rounding', 'return Math.round((orders[0].charged / orders[1].total) * 100) / 100', '', 1.05],
  ['decimals', 'return (orders[0].charged / orders.length).toFixed(2)', '', '21.05'],
  ['a unit of time', 'const HOUR = 60 * 60 * 1000; return (orders[0].total * HOUR) / 1000', '', 720_000],
  ['a square', 'return Math.pow(orders[3].total - orders[0].total, 2)', '', 9],
  ['a list of pages', 'return [2, 3].map((n) => orders[n].total).reduce((a, b) => a + b)', '', 405],
  ['a ruled line', `console.log('='.repeat(40)); return orders[0].total + orders[1].total`, '', 401],
  [
    'the length of an array',
    'return Array.from({ length: 3 }, (_, n) => orders[n].total).reduce((a, b) => a + b)',
    '',
    603,
  ],
  [
    "a helper's chunk size",
    `function chunked(all, size, each) { const out = []; for (let i = 0; i < all.length; i += size) out.push(...all.slice(i, i + size).map(each)); return out }
    return chunked(orders, 25, (o) => o.total + o.charged)[1]`,
    '',
    402,
  ],
  [
    'a span of days that staff gave',
    'return new Date(orders[0].total + 90 * 24 * 60 * 60 * 1000).toISOString().slice(0, 10)',
    'Add 90 days.',
    '1970-04-01',
  ],
  ['a rate that staff gave', 'return orders[0].total * 0.15', 'Work out 15% of the first.', 30],
])('computed figures stand beside %s', async (_, code, says, expected) => {
  expect(await run(`${ALL} ${code}`, { says })).toMatchObject({ result: expected, note: '' });
});

test.each([
  [
    `const LIMIT = 207.25; const big = orders.filter((o) => o.total > LIMIT); return [LIMIT, 'over ' + LIMIT, big.reduce((sum, o) => sum + o.total, 0)]`,
    ['(withheld)', 'over (withheld)', 417],
  ],
  [
    `const bands = { 'to 203.5': 0, 'to 950': 0 }; for (const o of orders) bands[o.total < 203.5 ? 'to 203.5' : 'to 950']++; return bands`,
    { 'to (withheld)': 4, 'to (withheld)_': 6 },
  ],
])('a threshold that is only repeated costs no other figure: %s', async (code, expected) => {
  expect((await run(`${ALL} ${code}`)).result).toEqual(expected);
});

test('the model is told of a truncated result that the script took for whole', async () => {
  expect((await run('return (await query()).rows.length')).sent).toContain('query gave only a part of its rows');
  expect((await run('const { rows, truncated } = await query(); return [rows, !!truncated]')).note).toBe('');
});

describe('private values', () => {
  const ROWS = 'const rows = await list_staff();';
  const SECRETS = /Siobhan|Rourke|Tomasz|Wieczorek|81250|64900|146150|81260|(?<![\w-])[79](?!\w)/i;

  test('can be compared by a script, whose public result is shown', async () => {
    const { shown } = await run(
      `${ROWS} rows.sort((a, b) => a.salary - b.salary); return [rows[0].id, rows.filter((r) => r.salary > 70000).length]`,
    );
    expect(JSON.parse(shown).result).toEqual(['E-102', 1]);
  });

  test.each([
    ['whole records', 'return rows'],
    ['renamed fields', 'return rows.map(({ grade: level, name: who, team }) => ({ level, who, team }))'],
    [
      'a sum of fields that it does not name',
      `return [rows[0].team, Object.values(rows[0]).filter(Number.isFinite).reduce((sum, n) => sum + n, 0)]`,
    ],
    ['bare values', 'return rows.map((r) => Object.values(r))'],
    ['a sum', `return { payroll: rows.reduce((sum, r) => sum + r.salary, 0), first: rows[0].team }`],
    ['parts', `return rows.map((r) => r.team + ': ' + r.email.split('@')[0].toUpperCase())`],
    ['a line of a log', `for (const r of rows) console.log(r.team + '\\n' + r.grade)`],
    [
      'a sum by group',
      `const by = {}; for (const r of rows) { const group = (by[rows[0].team] ??= { sum: 0 }); group.sum += r.salary } return by`,
    ],
    [
      'a sum of a named field',
      `const sumOf = (key) => rows.reduce((sum, r) => sum + r[key], 0); return [rows[0].team, sumOf('salary')]`,
    ],
    [
      'the keys of groups',
      `return [rows[0].team, Object.keys(Object.groupBy(rows, (r) => r.salary + rows[1].salary))]`,
    ],
    ['what a tool repeats', `return [rows[0].team, await quote({ amount: rows[0].salary + rows[1].salary })]`],
    ['an error', `throw new Error(rows[0].team + ' has grade ' + rows[0].grade)`],
  ])('are masked in %s', async (_, code) => {
    const { shown } = await run(`${ROWS} ${code}`);
    expect(shown).toContain('Sales');
    expect(shown).not.toMatch(SECRETS);
  });

  test("are masked where a tool's error repeats what was made of them", async () => {
    const { sent } = await run(`${ROWS} await quote({ amount: rows[0].salary * 10 })`);
    expect(sent).toMatch(/SALARY_\d+ is too much/);
    expect(sent).not.toContain('812500');
  });

  test('are found in a field that the first results leave empty', async () => {
    const { shown } = await run(`const all = await Promise.all([...Array(22).keys()].map(get_contact));
      return all.flatMap(({ mail }) => mail?.split('@')[0] ?? [])`);
    expect(shown).toContain('EMAIL_');
    expect(shown).not.toContain('kowalczyk');
  });

  test('are masked in parts of a result that is plain text', async () => {
    const { shown } = await run(
      `return (await get_roster()).split('\\n')[1].split(',').map((cell) => cell.split('@')[0])`,
    );
    expect(JSON.parse(shown).result).toEqual(['Sales', expect.stringMatching(/^(EMAIL_\d+\.?)+$/), '31']);
  });

  test('leave a public total beside them as it is', async () => {
    const { shown } = await run(`${ROWS} return [rows[0].name, rows.length, rows[0].seats * rows[1].seats]`);
    expect(JSON.parse(shown).result).toEqual([expect.stringMatching(/^PERSON_/), 2, 12]);
  });

  test('come back in the reply', async () => {
    const { session } = await run(`${ROWS} return rows.reduce((sum, r) => sum + r.salary, 0)`, {
      reply: ({ text, label }) => `The payroll is ${/SALARY_\d+/.exec(text)} [${label}].`,
    });
    expect(session.reply).toMatchObject({ verified: true, text: expect.stringContaining('146150') });
  });

  test('stay text where a placeholder stands in the code', async () => {
    const code = ({ input }) => `${ROWS} return rows.find((r) => r.name === '${/PERSON_\w+/.exec(input)}').id`;
    expect((await run(code, { says: "Find the employee named Siobhan O'Rourke." })).result).toBe('E-101');
  });
});
