import { expect, test } from 'vitest';
import { instantOf, readWhen } from '../../features/waits/when.ts';

const NOW = Date.parse('2027-03-27T11:00:00Z');

test.each([
  ['10m', '2027-03-27T11:10:00'],
  [' 1 Hour 30 minutes', '2027-03-27T12:30:00'],
  ['1.5d', '2027-03-28T23:00:00'],
  ['12:30', '2027-03-27T11:30:00'],
  ['9:00', '2027-03-28T07:00:00'],
  ['Monday 2027-03-29 09:30', '2027-03-29T07:30:00'],
  ['2027-03-29', '2027-03-28T22:00:00'],
  ['2027-03-29T09:30:15.000Z', '2027-03-29T09:30:15'],
  ['2027-03-29T09:30-05:00', '2027-03-29T14:30:00'],
  // The clocks skip the first, and repeat the second.
  ['2027-03-28 02:30', '2027-03-28T01:30:00'],
  ['2027-10-31 02:30', '2027-10-31T00:30:00'],
  ['0001-01-01', '0001-01-01T00:00:00'],
])('in Berlin, "%s" is %s UTC', (text, instant) => {
  expect(instantOf(readWhen(text), NOW, 'Europe/Berlin')).toBe(Date.parse(`${instant}Z`));
});

test.each(['', '10', 'soon', '-5m', '3 months', '25:00', '2027-02-30 09:00', '2027-03-29 09:00+99:00', '09:00Z'])(
  '"%s" is no time',
  (text) => expect(readWhen(text)).toBeUndefined(),
);
