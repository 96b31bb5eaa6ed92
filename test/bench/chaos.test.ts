import { expect, test } from 'vitest';
import { diceOf } from '../../bench/chaos/dice.ts';
import { judge } from '../../bench/chaos/judge.ts';
import { FAULT_KINDS, nameOf, scheduleOf } from '../../bench/chaos/schedule.ts';
import { inputOf, replyTo } from '../../bench/chaos/workload.ts';

const event = (type: string, data: object, second = 0) => ({ type, data, at: new Date(second * 1000).toISOString() });

/** One session: an approved payment that a kill sent to review, a rejected one, and a write. */
function soundRun() {
  const jobs = [
    { id: 'approved', effect: 'pay', cents: 2000, decision: 'approve' },
    { id: 'rejected', effect: 'pay', cents: 3000, decision: 'reject' },
    { id: 'written', effect: 'note', cents: 5 },
  ];
  const events = [
    event('agent.effect_started', { callId: 'c1', tool: 'pay' }, 10),
    event('agent.tool_dead_lettered', { callId: 'c1', tool: 'pay', reason: 'outcome_unknown' }, 20),
    ...jobs.map((job) => event('agent.message_received', { text: inputOf(job) })),
    ...jobs.map((job) => event('agent.replied', { text: replyTo(job) })),
  ].map((each, index) => ({ ...each, seq: index + 1 }));
  const accepted = jobs.map(({ id }) => id);
  return {
    visits: [{ script: { subjectId: 'ann', jobs }, sessionId: 'S', accepted, approvedAt: { approved: 9000 } }],
    entries: [
      { tool: 'pay', job: 'approved', cents: 2000, at: 10_000 },
      { tool: 'note', job: 'written', cents: 5, at: 30_000 },
    ],
    sessions: [{ id: 'S', subjectId: 'ann', status: 'idle', events, verdict: 'identical' }],
    faults: [{ action: 'kill', target: 'worker', from: 10_100, to: 13_000 }],
    misses: [{}, { status: 429 }, { status: 503, retryAfter: '1' }],
    crashed: [],
  };
}

const broken = (run) => Object.entries(judge(run)).flatMap(([kind, cases]) => (cases.length > 0 ? [kind] : []));
const eventsOf = (run) => run.sessions[0].events;
const UNEXPLAINED = 'reviews that no fault explains';
const OTHER_VALUES = 'effects with other values than were approved';
const WRONG_ANSWER = 'answers of 5xx other than 503 with Retry-After';

const DAMAGE = [
  ['accepted inputs lost', 'a message is not in the log', (run) => eventsOf(run).splice(2, 1)],
  ['inputs doubled', 'a message is there twice', (run) => eventsOf(run).push(eventsOf(run)[2])],
  ['inputs doubled', 'a repeat opened a second session', (run) => run.sessions.push({ ...run.sessions[0], id: 'T' })],
  ['inputs without their reply', 'a reply is missing', (run) => eventsOf(run).pop()],
  ['effects repeated', 'one ran again', (run) => run.entries.push({ ...run.entries[0], key: 'another' })],
  [
    'effects not approved',
    'it was rejected',
    (run) => run.entries.push({ tool: 'pay', job: 'rejected', cents: 3000, at: 40_000 }),
  ],
  ['effects not approved', 'it came before its approval', (run) => Object.assign(run.entries[0], { at: 8000 })],
  ['effects not approved', 'its amount differs', (run) => Object.assign(run.entries[0], { cents: 2001 })],
  ['effects not approved', 'nobody asked for it', (run) => run.entries.push({ ...run.entries[1], job: 'unknown' })],
  ['approved effects missing', 'a reviewer approved it', (run) => run.entries.shift()],
  ['approved effects missing', 'it needs no reviewer', (run) => run.entries.pop()],
  [OTHER_VALUES, 'a default was drawn again', (run) => Object.assign(run.entries[0], { ref: 'another' })],
  ['accounts overdrawn', 'a draw was too large', (run) => Object.assign(run.entries[0], { account: 'A' })],
  ['sessions not finished', 'one still runs', (run) => Object.assign(run.sessions[0], { status: 'running' })],
  ['sessions not finished', 'the client gave up', (run) => Object.assign(run.visits[0], { error: 'No answer' })],
  ['sessions not finished', 'its close was lost', (run) => Object.assign(run.visits[0].script, { closes: true })],
  [
    'replays not identical',
    'one is explained',
    (run) => Object.assign(run.sessions[0], { verdict: 'divergence_explained' }),
  ],
  [UNEXPLAINED, 'the fault came later', (run) => Object.assign(run.faults[0], { from: 21_000, to: 22_000 })],
  [UNEXPLAINED, 'the fault was over', (run) => Object.assign(run.faults[0], { from: 1000, to: 2000 })],
  [UNEXPLAINED, 'it hit an API process', (run) => Object.assign(run.faults[0], { target: 'api' })],
  [UNEXPLAINED, 'the tool is idempotent', (run) => Object.assign(eventsOf(run)[1].data, { tool: 'pay_idempotent' })],
  [UNEXPLAINED, 'retries ran out', (run) => Object.assign(eventsOf(run)[1].data, { reason: 'retries_exhausted' })],
  [UNEXPLAINED, "it is a model's", (run) => eventsOf(run).push(event('agent.model_dead_lettered', {}, 11))],
  [WRONG_ANSWER, 'a 500', (run) => run.misses.push({ status: 500 })],
  [WRONG_ANSWER, 'a bare 503', (run) => run.misses.push({ status: 503, retryAfter: null })],
  ['processes that crashed', 'one ended by itself', (run) => run.crashed.push('worker-1')],
];

test('a sound run passes, and each kind of violation has a case below', () => {
  expect(broken(soundRun())).toEqual([]);
  expect(new Set(DAMAGE.map(([kind]) => kind))).toEqual(new Set(Object.keys(judge(soundRun()))));
});

test.each(DAMAGE)('the judge finds %s when %s', (kind, _, damage) => {
  const run = soundRun();
  damage(run);
  expect(broken(run)).toEqual([kind]);
});

test('a seed decides the schedule, whose every round has each kind of fault', () => {
  const faultsOf = (seed: number) => scheduleOf(diceOf(seed), 1).faults;
  expect(faultsOf(7)).toEqual(faultsOf(7));
  expect(faultsOf(7)).not.toEqual(faultsOf(8));
  expect(faultsOf(7).map(nameOf).sort()).toEqual(FAULT_KINDS.map(nameOf).sort());
});
