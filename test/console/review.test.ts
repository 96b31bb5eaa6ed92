// What reviewers meet in the queue, in memory and on the gradeboard, in Chromium against a real harness.
import type { Page } from 'playwright-core';
import { describe, expect, test, vi } from 'vitest';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { until } from '../support/waiting.ts';
import { button, expectAccessible, PHONE, sees, useBrowser } from './browser.ts';
import { shop, shopConfig } from './shop.ts';

const browser = await useBrowser();
const bridle = browser && (await useHarness({ ...shopConfig(), learn: true }));
const hasSkills = hasFeature('skills') && hasFeature('evals');

async function signedIn(role: string, path: string, options?: object): Promise<Page> {
  const { url } = await bridle[role].signIn.link({});
  return browser.open(url.replace('/console/', `/console${path}`), options);
}
const go = (page: Page, path: string) => page.goto(`${bridle.url}/console${path}`);
const detail = (page: Page) => page.getByRole('region', { name: 'Detail' });
const link = (page: Page, name: string | RegExp) => page.getByRole('link', { name }).first();
const proposed = async (input: string, session?: object) => bridle.proposal(await bridle.begin(input, session));

const says = (name: string, contains: string) => ({ name, input: 'hello', expect: { contains } });
async function evaluated(name: string, prompt: string, scenarios: object[] = []) {
  const bundle = { name, description: name, appliesTo: { roles: ['nobody'] }, prompt, scenarios };
  const { version } = await bridle.operator.skills.propose({ bundle });
  return bridle.operator.skills.evaluate(name, version, { wait: true });
}
async function release({ name, version, evaluation: { id, warnings } }) {
  const acknowledge = warnings.map(({ code }) => code);
  await bridle.reviewer.skills.decide(name, version, { decision: 'approve', evaluation: id, acknowledge });
  await bridle.reviewer.skills.promote(name, version);
}

describe.skipIf(!browser)('the console shows what is so', () => {
  test('of a call in doubt, a supplied result and a first approval', async () => {
    const [paid, supplied] = await Promise.all(
      ['ann', 'bob'].map(async (id) => {
        const sessionId = await bridle.begin('refund lost', { subject: { id } });
        await bridle.approve(sessionId);
        return bridle.deadLetter(sessionId);
      }),
    );
    const page = await signedIn('reviewer', `/review/${paid.id}`);
    await sees(detail(page), /^ann$/);
    await link(page, 'Its proposal').click();
    await link(page, 'Resolve it').waitFor();
    await bridle.admin.deadLetters.resolve(paid.id, { action: 'skip', reason: 'The bank has paid' });
    await sees(page, /Skipped by admin.*The bank has paid/);
    await sees(page, /It may have taken effect.*The bank did not answer/);
    await sees(page.locator('.bar'), 'Outcome unknown');
    expect(await page.getByText(/It failed when it ran|^Failed$/).count()).toBe(0);
    await expectAccessible(page);

    await bridle.admin.deadLetters.resolve(supplied.id, { action: 'supply', result: { receipt: 'R-77' } });
    for (const id of [supplied.id, supplied.proposalId]) {
      await go(page, `/review/${id}`);
      for (const text of ['Given a result by admin', 'R-77']) await sees(detail(page), text);
    }

    const { id, digest } = await proposed('write_off w1');
    await bridle.admin.proposals.decide(id, { decision: 'approve', digest, reason: 'Checked the ledger' });
    await link(page, /write_off.*1 of 2.*Approved by admin/).click();
    await sees(page, /admin approved.*Checked the ledger/);
    await button(page, 'Approve').click();
    await sees(page, 'Nothing is waiting');
    await go(page, `/review/${id}`);
    for (const text of ['Approved by reviewer', /admin approved.*Checked the ledger/]) await sees(page, text);
  });

  test('of what was taught about a customer, and of a replay', async () => {
    const { id } = await bridle.run('look c1', { subject: { id: 'cust-1' } });
    await bridle.operator.sessions.rate(id, { rating: 'down', comment: 'Parcels go to the side door.' });
    const page = await signedIn('operator', '/memory?q=which+door');
    await link(page, /side door/).waitFor();
    await go(page, '/memory?q=cust-1');
    await link(page, /side door/).waitFor();

    const [one, other] = await Promise.all(['look a', 'look b'].map((input) => bridle.run(input)));
    const replay = await bridle.auditor.sessions.replay(one.id);
    await go(page, `/sessions/${other.id}/audit?replay=${replay.id}`);
    await sees(page, 'is of another session');
    expect(await page.getByText('Identical').count()).toBe(0);
    await link(page, 'Open it there').click();
    await sees(page, 'Identical.');
  });

  test.runIf(hasSkills)('of bundles beside a bad one, and of the version in force', async () => {
    await release(await evaluated('tone', 'Be kind.', [says('thanks', 'Thank')]));
    await release(await evaluated('orders', 'First.', [says('thanks', 'Thank')]));
    await evaluated('orders', 'Bad.', [says('thanks', 'Thank'), says('fails', 'no such words')]);
    await release(await evaluated('orders', 'Demoted.', [says('thanks', 'Thank')]));
    await bridle.reviewer.skills.demote('orders', 3, { reason: 'Worse' });
    await release(await evaluated('orders', 'Fourth.', [says('thanks', 'Thank')]));
    await evaluated('orders', 'Bad again.', [says('fails', 'no such words')]);
    const page = await signedIn('reviewer', '/gradeboard');
    const scores = { 'tone@1': '100%', 'orders@2': '50%', 'orders@4': '100%', 'orders@5': '0%' };
    for (const [name, score] of Object.entries(scores))
      expect(await page.getByRole('row', { name }).locator('strong').textContent(), name).toBe(score);
    await link(page, 'orders@4').click();
    await sees(page, 'Changes from version 1');
  });
});

describe.skipIf(!browser)('the console loses and blocks no work', () => {
  test("a correction neither overwrites a colleague's nor revives a memory unasked", async () => {
    const [id] = (await bridle.operator.memories.write({ items: [{ text: 'Vans leave at noon.' }] })).ids;
    const page = await signedIn('operator', `/memory/${id}`);
    await button(page, 'Correct').click();
    await page.getByLabel('Text').fill('Vans leave at one.');
    await bridle.admin.memories.correct(id, { text: 'Vans leave at dawn.' });
    await button(page, 'Save the correction').click();
    await sees(page, 'admin has changed this memory');
    await sees(page.getByRole('dialog').locator('ins'), 'dawn');
    await expectAccessible(page);
    await button(page, 'I have read the change').click();
    await bridle.reviewer.memories.retract(id);
    await button(page, 'Save the correction').click();
    await sees(page, 'reviewer has retracted this memory');
    expect(await bridle.admin.memories.get(id)).toMatchObject({ status: 'retracted', text: 'Vans leave at dawn.' });
    await button(page, 'I have read the change').click();
    await button(page, 'Save it, and bring it back').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await bridle.admin.memories.get(id)).toMatchObject({ status: 'active', text: 'Vans leave at one.' });
  });

  test("a colleague's session is not handed back, and a decision that hangs times out", async () => {
    const { id: sessionId } = await bridle.run('help me');
    const { id } = await bridle.operator.sessions.takeOver(sessionId);
    const page = await signedIn('reviewer', `/review/${id}`);
    await sees(page, 'Only operator or an admin can hand it back');
    expect(await page.getByRole('button', { name: /hand.*back/i }).count()).toBe(0);
    await expect(bridle.reviewer.sessions.handBack(sessionId)).rejects.toMatchObject({ code: 'already_taken' });
    await bridle.admin.sessions.handBack(sessionId);

    await go(page, `/review/${(await proposed('refund h1')).id}`);
    await page.route('**/decision', () => {}, { times: 1 });
    await page.evaluate(
      'window.timeout = AbortSignal.timeout, AbortSignal.timeout = (ms) => timeout.call(AbortSignal, ms === 30000 ? 50 : ms), 0',
    );
    await button(page, 'Approve').click();
    await sees(page.getByRole('alert'), 'may still take effect');
    await page.evaluate('AbortSignal.timeout = timeout, 0');
    await button(page, 'Approve').click();
    await sees(page, 'Approved refund');
  });

  test.runIf(hasSkills)('a version that is stale, killed or demoted has a way on', async () => {
    const { skillsIn } = await import('../../features/skills/store.ts');
    await evaluated('stale', 'Wait.');
    await release(await evaluated('only', 'Alone.'));
    await bridle.operator.skills.propose({ bundle: { name: 'killed', description: 'Killed', prompt: 'Die.' } });
    await bridle.restart({
      async whileDown(store) {
        vi.setSystemTime(Date.now() - 180_000);
        const begun = { type: 'evaluating', name: 'killed', version: 1, actor: 'operator' } as const;
        await skillsIn(store)
          .take('default', () => [begun])
          .finally(vi.useRealTimers);
      },
    });
    const page = await signedIn('reviewer', '/gradeboard/skills/killed');
    await sees(page, /did not finish.*has stopped/);
    await button(page, 'Evaluate it again').waitFor();

    await link(page, /stale@1/).click();
    await sees(page, 'have changed since it was evaluated');
    await button(page, 'Evaluate it again').click();
    await button(page, 'Approve').waitFor();

    await link(page, /only@1/).click();
    await page.getByLabel('To unload it').fill(' ');
    await button(page, 'Demote').click();
    await page.getByRole('checkbox', { name: /unloads only/ }).check();
    await button(page, 'Demote').click();
    await sees(page.getByRole('alert'), /^Reason must not be empty\.$/);
    await expectAccessible(page);
    await page.getByLabel('To unload it').fill('Too curt');
    await button(page, 'Demote').click();
    await button(page, 'Evaluate it again').click();
    await page.getByRole('checkbox', { name: /no scenarios/ }).check();
    await button(page, 'Approve').click();
    await button(page, 'Promote').click();
    await sees(link(page, /only@1/), 'Version 1 is in force');
  });
});

describe.skipIf(!browser)('the console is easy to use', () => {
  test('by keyboard, and on a phone', async () => {
    const proposals = [await proposed('refund k1'), await proposed('refund k2'), await proposed('refund k3')];
    const page = await signedIn('reviewer', '/review', { viewport: { width: 1200, height: 500 } });
    await sees(page, '3 items waiting');
    await page.keyboard.press('j');
    await page.keyboard.press('j');
    await sees(detail(page), /^k2$/);
    await page.keyboard.press('PageDown');
    await until(() => detail(page).evaluate((element) => element.scrollTop > 0));

    await page.keyboard.press('e');
    await button(page, 'Remove memo').click();
    const asked: string[] = [];
    page.on('dialog', (dialog) => (asked.push(dialog.message()) < 5 ? dialog.dismiss() : dialog.accept()));
    for (const key of ['Escape', 'j']) await page.keyboard.press(key);
    await page.locator('a.item:not([aria-current=true], [aria-current=page])').first().click();
    await button(page, 'Close the detail').click();
    expect([asked.length, await button(page, 'Approve with edits').isEnabled()]).toEqual([4, true]);
    await page.keyboard.press('Escape');
    await detail(page).waitFor({ state: 'detached' });

    const phone = await signedIn('reviewer', `/review/${proposals[0].id}`, PHONE);
    await button(phone, 'Approve').tap();
    const toast = await phone.locator('.toast').boundingBox();
    expect(toast.y + toast.height).toBeLessThanOrEqual((await detail(phone).boundingBox()).y);
  });

  test.runIf(hasFeature('evals'))('from the board to a diverged session, and the key that verifies it', async () => {
    shop.hostile = 'one memo';
    const { id } = await bridle.run('hostile d1');
    await bridle.approve(id);
    await bridle.reaches(id, 'idle');
    shop.hostile = 'another memo';
    expect((await bridle.auditor.sessions.replay(id, 'tool_replay')).verdict).toBe('diverged');
    const page = await signedIn('auditor', '/gradeboard');
    await link(page, /Tool replay, after/).waitFor();
    await link(page, /Tool replay, after/).click();
    await sees(page, 'Diverged.');
    const [{ fingerprint }] = (await bridle.auditor.audit.signingKeys()).items;
    await sees(page, `bridle verify ${id}.json --key ${fingerprint}`);
    await expectAccessible(page);
  });

  test('from a link to an item far down the queue', async () => {
    const { id } = await bridle.operator.sessions.takeOver((await bridle.run('help me')).id);
    await bridle.restart({
      whileDown: (_, database) =>
        database.query(
          `insert into bridle.review_items (id, tenant, session_id, kind, status, item)
           select 'copy_' || n, tenant, session_id, kind, status, (item::jsonb || jsonb_build_object('id', 'copy_' || n))::json
           from bridle.review_items, generate_series(1, 250) n where id = $1 order by n`,
          [id],
        ),
    });
    const page = await signedIn('reviewer', '/review/copy_206');
    const current = page.locator('.item[aria-current=true]');
    await current.waitFor();
    await until(async () => (await current.boundingBox()).y < page.viewportSize().height);
    await page.keyboard.press('j');
    await page.waitForURL('**/copy_207');
  });
});
