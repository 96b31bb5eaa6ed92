import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { tool } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { calling, shownIn, student } from './student.ts';

const people = {
  'ada@example.com': { id: 'U-100', loans: ['L-11', 'L-12'] },
  'bo@example.com': { id: 'U-200', loans: ['L-21', 'L-22', 'L-23'] },
};
const byId = z.object({ id: z.string() });
const read = (name, input, run) => tool({ name, tier: 'read', description: `Read: ${name}`, input, run });
const tools = [
  read('find_member', z.object({ email: z.string() }), ({ email }) => people[email] ?? null),
  read('get_loan', byId, ({ id }) => ({ id, daysLate: id.endsWith('2') ? 9 : 0 })),
  read('list_books', z.object({ shelf: z.string(), least: z.number() }), ({ shelf }) =>
    shelf === 'attic' ? [] : [`a book on the ${shelf}`],
  ),
  tool({ name: 'waive_fine', tier: 'irreversible', description: 'Waive a fine', input: byId, run: () => 'Waived' }),
];
const [cheap, strong] = [student(), student()];
const plain = Object.fromEntries([...'abcdefghijklmnop'].map((name) => [name, { tools }]));
const bridle = await useHarness(
  {
    models: { fetch: cheap.model },
    agents: {
      ...plain,
      coder: { tools, scripts: true },
      tiered: { tools, models: { fetch: cheap.model, reason: strong.model } },
      manual: { tools, followLeads: false },
    },
  },
  { actors: ['second', 'third'].map((id) => ({ tenant: 'default', id, role: 'operator' })) },
);
const ask = (agent, input, ...moves) => cheap.ask(bridle, input, { agent, moves });
const askAs = (actor, agent, input, ...moves) => cheap.ask(bridle, input, { agent, moves, client: bridle.as(actor) });

const LOANS = [
  calling('find_member', { email: 'ada@example.com' }),
  calling('get_loan', { id: 'L-11' }, { id: 'L-12' }),
];
const thick = (shelf, least = 700) => calling('list_books', { shelf, least });

describe('a chain of look-ups', () => {
  test('is run by the harness for the same request, once for each item of a list', async () => {
    await ask('a', 'Which loans of ada@example.com are overdue?', ...LOANS);
    const again = await ask('a', 'which loans of bo@example.com are overdue', 'L-22 is overdue.');

    expect(again.args).toEqual([{ email: 'bo@example.com' }, { id: 'L-21' }, { id: 'L-22' }, { id: 'L-23' }]);
    expect(again.requests).toHaveLength(1);
    expect(again.reply).toMatchObject({ verified: true, evidence: [{ tool: 'get_loan', args: { id: 'L-22' } }] });
    expect(again.sent).not.toMatch(/ada@|run_procedure/);

    await bridle.operator.sessions.rate(again.id, { rating: 'down' });
    expect((await bridle.auditor.overviews.taskTrend({ agent: 'a' })).items).toMatchObject([
      { byProcedure: 0, answeredWell: 1, modelCalls: 3 },
      { byProcedure: 1, answeredWell: 0, modelCalls: 1 },
    ]);
  });

  test('is shown for other words, and the model picks it', async () => {
    await ask('b', 'Which loans of ada@example.com are overdue?', ...LOANS);
    const pick = (values) => calling('run_procedure', { name: 'late_loans', values });
    const other = await ask(
      'b',
      'Any late loans for bo@example.com?',
      pick({ member: 'bo@example.com', state: 'late' }),
      pick({ member: 'bo@example.com', branch: 'main' }),
    );

    expect(shownIn(other)).toEqual([
      'p1 "Which loans of {email} are overdue?": find_member {"email":"{email}"}, then get_loan {"id":"{each of find_member.loans}"}',
    ]);
    expect(other.requests[1].results.at(-1).text).toContain('p1 takes email');
    expect(other.requests[2].results.map(({ name }) => name)).toEqual([
      'run_procedure',
      'find_member',
      ...Array(3).fill('get_loan'),
    ]);
    expect((await ask('b', 'Any late loans for ada@example.com?')).requests).toHaveLength(1);
  });

  test('is finished by the harness once the model has begun it, unless it follows no leads', async () => {
    for (const [agent, calls] of [
      ['p', 4],
      ['manual', 1],
    ]) {
      await ask(agent, 'Which loans of ada@example.com are overdue?', ...LOANS);
      const begun = await ask(
        agent,
        'Any late loans for bo@example.com?',
        calling('find_member', { email: 'bo@example.com' }),
      );
      expect([begun.args.length, begun.requests.length]).toEqual([calls, 2]);
    }
  });

  test('that the model fails to pick is no look-up, whatever it then says', async () => {
    await ask('o', 'Which loans of ada@example.com are overdue?', ...LOANS);
    const { id } = await ask(
      'o',
      'Any late loans for the first member?',
      calling('run_procedure', { name: 'p1' }),
      'Sorry.',
      LOANS[0],
    );
    expect(await bridle.data(id, 'agent.verification_failed')).toMatchObject([{ codes: ['no_look_up'] }]);
  });

  test('is run for a change of words that is known to mean nothing, and for no other', async () => {
    const isRun = async (input, ...moves) =>
      (await bridle.types((await ask('m', input, ...moves)).id)).includes('agent.leads_followed');
    await ask('m', 'Which books on the landing are heavy?', thick('landing'));
    await ask('m', 'What books on the landing are heavy?', thick('landing'));
    await ask('m', 'Which books on the landing are thick?', thick('landing'));

    expect(await isRun('What books on the stairs are thick?')).toBe(true);
    expect(await isRun('Which books on the stairs are not thick?', thick('attic'))).toBe(false);
  });

  test('ends where the model chose one item of several', async () => {
    await ask('c', 'Show the newest loan of ada@example.com', LOANS[0], calling('get_loan', { id: 'L-12' }));
    expect((await ask('c', 'Show the newest loan of bo@example.com')).args).toEqual([{ email: 'bo@example.com' }]);
  });

  test('that finds nothing leaves no trace in the prompt', async () => {
    await ask('d', 'List the thick books on the landing', thick('landing'));
    const missed = await ask('d', 'List the thick books on the attic', thick('loft'));

    expect(await bridle.types(missed.id)).toContain('agent.procedure_missed');
    expect(missed.requests[0].messages.map(({ role }) => role)).toEqual(['user', 'user']);
    expect(shownIn(missed)).toHaveLength(1);
  });

  test.each([
    ['a follow-up', 'e', { messages: [{ role: 'user', text: 'Only those in French.' }] }],
    ['an agent that follows no leads', 'manual', {}],
  ])('is left to the model in %s', async (_, agent, session) => {
    await ask(agent, 'List the thick books on the landing', thick('landing'));
    const { id } = await cheap.ask(bridle, 'List the thick books on the stairs', {
      agent,
      ...session,
      moves: [thick('stairs')],
    });
    expect(await bridle.types(id)).not.toContain('agent.leads_followed');
  });
});

test('an effect is never run unasked, and needs its approval when the model picks it', async () => {
  const waive = calling('propose_waive_fine', { id: 'U-100' });
  const taught = await ask('f', 'Waive the fine of ada@example.com', LOANS[0], waive);
  await bridle.approve(taught.id);
  await bridle.reaches(taught.id, 'idle');

  expect((await ask('f', 'Waive the fine of bo@example.com', 'U-200 has one.')).args).toEqual([
    { email: 'bo@example.com' },
  ]);
  const pick = calling('run_procedure', { name: 'p1', values: { email: 'bo@example.com' } });
  const picked = await ask('f', 'Please waive what bo@example.com owes', pick);
  expect(await bridle.proposal(picked.id)).toMatchObject({ tool: 'waive_fine', args: { id: 'U-200' } });
});

test('a script is run again with the new value, and reaches nobody else', async () => {
  const code = `const { loans } = await find_member({ email: 'ada@example.com' }); // for Ada
    return (await Promise.all(loans.map((id) => get_loan({ id })))).filter((loan) => loan.daysLate).map((loan) => loan.id)`;
  await ask('coder', 'Overdue loans of ada@example.com', calling('run_script', { code }));
  const again = await ask('coder', 'Overdue loans of bo@example.com', 'L-22 is overdue.');

  expect(again.requests).toHaveLength(1);
  expect(again.requests[0].results).toMatchObject([{ name: 'run_script', text: expect.stringContaining('["L-22"]') }]);
  expect((await askAs('second', 'coder', 'Overdue loans of bo@example.com', LOANS[0])).sent).not.toContain('Ada');
});

describe('another person', () => {
  test('gets a constant only once it has served three wordings, and a word once two people have used it', async () => {
    const seen = async () => shownIn(await askAs('third', 'g', 'Books on any shelf, please', thick('attic')));
    await ask('g', 'List the thick books on the landing for Okonkwo', thick('landing'));
    expect(await seen()).toEqual([
      expect.stringMatching(/^(p1 )?"List the … books on the \{shelf\} for …": .*"least":"\{least\}"/),
    ]);

    await ask('g', 'Which fat books are on the stairs?', thick('stairs'));
    await askAs('second', 'g', 'thick books near the desk', thick('desk'));
    const [line] = shownIn(await askAs('third', 'g', 'thick books near, please', thick('attic')));
    expect(line).toMatch(/^(p1 )?"thick books .*"least":700/);
  });

  test('never gets a name that one person’s requests have needed', async () => {
    const as = (user, input, moves) => cheap.ask(bridle, input, { agent: 'n', metadata: { user }, moves });
    for (const input of ['Show my books', 'List books of mine', 'What books did I shelve?'])
      await as('one', input, [thick('annabel', 4711)]);
    const others = [
      await as('two', 'Show my books', [thick('attic')]),
      await askAs('second', 'n', 'Show my books', thick('attic')),
    ];
    expect(JSON.stringify(others.map(({ sent, args }) => [sent, args]))).not.toMatch(/annabel|4711/);
  });

  test('behind the same key is shown none of the words', async () => {
    const as = (user, input, moves) => cheap.ask(bridle, input, { agent: 'h', metadata: { user }, moves });
    await as('one', 'List the embarrassing books on the landing', [thick('landing', 4321)]);
    const other = await as('two', 'List the books on the stairs', [thick('stairs')]);
    expect(shownIn(other)).toHaveLength(1);
    expect(other.sent).not.toMatch(/embarrassing|4321|landing/);
  });
});

describe('a wrong lesson', () => {
  test('is not learned from an empty result', async () => {
    await ask('i', 'List the thick books on the attic', thick('attic'), 'There are none.');
    expect(shownIn(await ask('i', 'List the thick books on the stairs', thick('attic')))).toEqual([]);
  });

  test('is forgotten after a thumbs down, while the same calls still answer their own request', async () => {
    await ask('j', 'List the thick books on the landing', thick('landing'));
    await ask('j', 'Count the chairs on the landing', thick('landing'));
    const wrong = await ask('j', 'Count the chairs on the stairs');
    expect(wrong.args).toHaveLength(1);
    await bridle.operator.sessions.rate(wrong.id, { rating: 'down' });

    const after = await ask('j', 'Count the chairs on the stairs', thick('attic'));
    expect(await bridle.types(after.id)).not.toContain('agent.leads_followed');
    expect(shownIn(after).join()).not.toContain('chairs');
    expect((await ask('j', 'List the thick books on the desk')).args).toEqual([{ shelf: 'desk', least: 700 }]);
  });

  test('gives way to a newer correction', async () => {
    await ask('k', 'List the thick books on the landing', thick('landing'));
    const { ids } = await bridle.operator.memories.write({ items: [{ text: 'A thick book now has 900 pages.' }] });
    const after = await ask('k', 'List the thick books on the desk', thick('desk', 900));
    await bridle.admin.memories.retract(ids[0]);
    expect(after.args).toEqual([{ shelf: 'desk', least: 900 }]);
  });
});

test('what `reason` gets right after `fetch` has failed a check, `fetch` does next time', async () => {
  strong.plan(thick('landing'));
  const taught = await ask('tiered', 'List the thick books on the landing', 'There are 4,217 books.');
  const again = await ask('tiered', 'List the thick books on the desk');
  const tiersOf = async ({ id }) => (await bridle.data(id, 'agent.model_responded')).map(({ tier }) => tier);

  expect(await tiersOf(taught)).toEqual(['fetch', 'reason', 'reason']);
  expect(await tiersOf(again)).toEqual(['fetch']);
  expect(again.args).toEqual([{ shelf: 'desk', least: 700 }]);
});

test('an effect with a stand-in for a value is refused, and so is a calculation that keeps failing', async () => {
  const sum = calling('calculate', { expression: 'sum(fines)' });
  const { id } = await ask(
    'l',
    'Waive it',
    LOANS[0],
    calling('propose_waive_fine', { id: '[member id]' }),
    sum,
    sum,
    sum,
    sum,
  );
  expect((await bridle.data(id, 'agent.tool_refused')).map(({ code, detail }) => [code, detail])).toEqual([
    ['invalid_arguments', expect.stringContaining('[member id] is no real value')],
    ['breaker_open', expect.stringContaining('failed 3 times')],
  ]);
});
