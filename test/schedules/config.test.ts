import { expect, test } from 'vitest';
import { firstOccurrenceOf, leftOutTimeOf } from '../../features/schedules/clock-changes.ts';
import { calendarsOf } from '../../features/schedules/cron.ts';
import { schedulesOf } from '../../features/schedules/options.ts';
import { scriptedModel } from '../../testing/index.ts';
import { resolveConfig } from '../../workers/features.ts';

const models = { fetch: scriptedModel([]) };
const resolve = (nightly: object, more = {}) =>
  resolveConfig({ models, schedules: { nightly: { cron: '@daily', message: 'Go', ...nightly } }, ...more }, {});

test.each([
  [{ cron: '0 25 * * *' }, 'schedules.nightly.cron: the hour is from 0 to 23, not "25"'],
  [{ cron: '0 0 4 * * *' }, 'expected five fields'],
  [{ cron: '0 4 L * *' }, 'the day of the month is from 1 to 31'],
  [{ cron: '*/0 4 * * *' }, 'the minute "*/0" is none of'],
  [{ cron: '0 22-4 * * *' }, 'ends before it begins'],
  [{ cron: '0 4 30 feb *' }, 'would never fire'],
  [{ cron: undefined }, 'give either cron or every'],
  [{ every: '1h' }, 'give either cron or every'],
  [{ cron: undefined, every: 1500 }, 'every: expected whole seconds'],
  [{ timeZone: 'Mars/Olympus' }, 'schedules.nightly.timeZone: expected an IANA time zone'],
  [{ timeZone: '+01:00' }, 'schedules.nightly.timeZone: expected an IANA time zone'],
  [{ agent: 'books' }, 'schedules.nightly.agent: there is no agent "books". There are: default'],
  [{ tenant: 'acme' }, 'there is no tenant "acme"'],
  [{ message: ' ' }, 'message: must not be blank'],
  [{ catchUp: '1s' }, 'catchUp: expected from 10s to a year'],
  [{ overlaps: 'skip' }, 'overlaps'],
])('%j stops start-up', (nightly, problem) => {
  expect(() => resolve(nightly)).toThrow(problem);
});

test('a schedule must fit the rest of the config', () => {
  expect(() => resolve({}, { agents: { a: { instructions: 'A' }, b: { instructions: 'B' } } })).toThrow(
    'name one of a, b',
  );
  expect(() => resolve({}, { serves: ['customer'] })).toThrow('serves only customer');
  expect(() => resolve({ audience: 'customer' }, { serves: ['customer'] })).toThrow('a customer session needs one');
  const many = Array.from({ length: 101 }, (_, index) => [`s${index}`, { every: '1h', message: 'Go' }]);
  expect(() => resolve({}, { schedules: Object.fromEntries(many) })).toThrow('more than 100');
});

test("the zone is the tenant's unless it is given, and is cased as Temporal needs it", () => {
  const tenants = { acme: { timeZone: 'Asia/Kolkata' } };
  const zoneOf = (nightly: object) => schedulesOf(resolve(nightly, { tenants }))[0].timeZone;
  expect([{}, { tenant: 'acme' }, { timeZone: 'europe/berlin' }].map(zoneOf)).toEqual([
    'UTC',
    'Asia/Kolkata',
    'Europe/Berlin',
  ]);
});

test('an expression means what it does in a crontab', () => {
  expect(calendarsOf('5,10-40/15 20/2 * JAN-mar fri-sun')).toMatchObject([
    { minute: [5, 10, 25, 40], hour: [20, 22], month: [1, 2, 3], dayOfWeek: [0, 5, 6] },
  ]);
  expect(calendarsOf('0 0 * * 7')).toEqual(calendarsOf('@weekly'));
  expect(calendarsOf('0 0 1 * mon')).toEqual([...calendarsOf('0 0 1 * *'), ...calendarsOf('0 0 * * mon')]);
});

test('times that the clocks repeat or leave out are found', () => {
  const at = (cron: string) => ({ cron, timeZone: 'Europe/Berlin' });
  const [first, second] = [new Date('2027-10-31T00:30Z'), new Date('2027-10-31T01:30Z')];
  expect(firstOccurrenceOf(at('30 2 * * *'), second)).toEqual(first);
  expect([firstOccurrenceOf(at('30 2 * * *'), first), firstOccurrenceOf(at('30 * * * *'), second)]).toEqual([
    undefined,
    undefined,
  ]);
  const leftOut = ['0 2 * * *', '59 2 * * sun', '0 3 * * *', '0 2 * * mon-fri', '0 * * * *'].map((cron) =>
    leftOutTimeOf(at(cron), new Date('2027-01-01')),
  );
  expect(leftOut).toEqual(['2027-03-28 02:00', '2027-03-28 02:59', undefined, undefined, undefined]);
});
