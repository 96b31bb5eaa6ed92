import { expect, test } from 'vitest';
import { cellText, columnsOf } from '../../features/scripts/batches/columns.ts';
import { outliersOf } from '../../features/scripts/batches/outliers.ts';
import { totalsOf } from '../../features/scripts/batches/totals.ts';

const rowsOf = (all) => all.map((args) => ({ args }));
const totals = (...all) =>
  totalsOf(columnsOf(all), rowsOf(all)).map(({ column, currency, sum }) => `${column} ${currency ?? '-'} ${sum}`);
const outliers = (all) => [...outliersOf(columnsOf(all), rowsOf(all))].map(([{ args }]) => args.amount);
const amounts = (...values) => values.flat().map((amount) => ({ amount }));

test.each([
  [[0.1, 0.2], '0.3'],
  [Array(1000).fill(0.07), '70.00'],
  [[-0.25, 0.2], '-0.05'],
  [[1e21, 1e-7], '1000000000000000000000.0000001'],
  [['12345678901234567890.10', '5', 1], '12345678901234567896.10'],
  [[5, null, undefined], '5'],
])('a total is exact: %#', (values, sum) => {
  expect(totals(...JSON.parse(JSON.stringify(amounts(values))))).toEqual([`amount - ${sum}`]);
});

test('totals are kept apart by the nearest currency, whatever it is called', () => {
  expect(totals({ n: 1, currency: 'eur' }, { n: 2, currency: 'EUR' }, { n: 4, currency: 'JPY' }, { n: 8 })).toEqual([
    'n EUR 3',
    'n JPY 4',
    'n - 8',
  ]);
  expect(totals({ betrag: 1, währung: 'CHF' }, { betrag: 2, währung: 'EUR' })).toEqual([
    'betrag CHF 1',
    'betrag EUR 2',
  ]);
  expect(totals({ from: { sum: 1, currency: 'USD' }, fee: { sum: 2, currency: 'GBP' } })).toEqual([
    'from.sum USD 1',
    'fee.sum GBP 2',
  ]);
});

test('ids and codes are not added up', () => {
  expect(totals({ id: 1, orderId: 2, user_id: 3, zip: '01234', paid: 5, none: null })).toEqual(['paid - 5']);
});

test('the columns leave out no part of any row', () => {
  const columns = columnsOf([
    { a: { b: 1 }, c: { d: 1 }, 'a.b': 2 },
    { c: 'text', e: {}, constructor: 1 },
  ]);
  expect(columns.map(({ name }) => name)).toEqual(['a.b', 'c', '"a.b"', 'e', 'constructor']);
  expect(['a b', 'a ', '', 'a\nb', null].map(cellText)).toEqual(['a b', '"a "', '""', '"a\\nb"', 'null']);
});

test.each([
  ['a huge one, which hides no other', amounts(Array(50).fill(10.5), 105, 1e9), [105, 1e9]],
  ['both ends', amounts(100, 101, 99, 104, 97, -100, 1000), [-100, 1000]],
  ['nothing in an even spread', amounts(Array.from({ length: 300 }, (_, n) => n)), []],
  ['nothing in two common prices', amounts(Array(60).fill(10), Array(40).fill(20)), []],
  ['no rounding error', amounts(Array(20).fill(10.5), 10.499999999999998), []],
  ['nothing among three', amounts(1, 1, 1000), []],
  [
    'nothing for being in yen',
    [...Array(40).fill({ amount: 10, currency: 'EUR' }), ...Array(4).fill({ amount: 1600, currency: 'JPY' })],
    [],
  ],
])('the outliers are %s', (_, all, expected) => {
  expect(outliers(all)).toEqual(expected);
});
