// The console in Chromium, against a real harness.
import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { latch, never, until } from '../support/waiting.ts';
import { button, expectAccessible, PHONE, sees, useBrowser } from './browser.ts';
import { shop, shopConfig } from './shop.ts';
import { bundleExample, useSite } from './sites.ts';

const browser = await useBrowser();
const site = await useSite();
const config = (rule?: string) => ({ ...shopConfig(rule), customers: { origins: [site.origin] } });
const bridle = browser && (await useHarness(config()));

const PHONE_AT_NIGHT = { ...PHONE, colorScheme: 'dark' } as const;

/** Acts as the first role, and may act as the others. */
async function signedIn([role, ...others]: string[], path = '/review', options?: object): Promise<Page> {
  const { url } = await bridle[role].signIn.link({ otherKeys: others.map((name) => bridle.keys[name]) });
  return browser.open(url.replace('/console/', `/console${path}`), options);
}

const link = (page: Page, name: string | RegExp) => page.getByRole('link', { name }).first();

async function write(page: Page, text: string): Promise<void> {
  await page.getByRole('textbox').fill(text);
  await page.keyboard.press('Enter');
}

describe.skipIf(!browser)('the console', () => {
  test("a photo from a phone's camera and a file go with a message, and the citation leads back to the photo", async () => {
    const { id } = await bridle.operator.sessions.create();
    const page = await signedIn(['operator'], `/sessions/${id}`, { ...PHONE, permissions: ['camera'] });
    const choose = (name: string) =>
      page.locator('[type=file]').setInputFiles({ name, mimeType: '', buffer: Buffer.from('Lot 7') });
    await choose('note.png');
    await sees(page.getByRole('alert'), 'labelled image/png');
    await button(page, 'Remove note.png').click();
    await choose('note.txt');
    await button(page, 'Take a photo').tap();
    await until(() => page.evaluate('window.track = document.querySelector("video")?.srcObject?.getTracks()[0]'));
    await button(page, 'Take it').tap();
    await sees(page, 'Read as a scan');
    expect(await page.evaluate('track.readyState')).toBe('ended');
    await write(page, 'photo please');
    await page.getByRole('button', { name: /^Evidence e/ }).click();
    await sees(page, 'photo.jpg (scripted/script, 90% sure)');
    await until(() =>
      page.evaluate(
        '[...document.images].filter((image) => image.alt === "photo.jpg" && image.naturalWidth).length === 2',
      ),
    );
    await expectAccessible(page);
    const [{ attachments }] = await bridle.data(id, 'agent.message_received');
    expect(attachments.map(({ mediaType }) => mediaType)).toEqual(['text/plain', 'image/jpeg']);
  });

  test('a newcomer starts a session, reads the justification, and approves an edit only as the reviewer', async () => {
    const page = await signedIn(['operator', 'reviewer']);
    await link(page, 'Start a session').click();
    await page.getByLabel('Message', { exact: true }).fill('refund n-100');
    await button(page, 'Start').click();
    await link(page, 'Review it').click();
    for (const text of ['Outside the auto-approval rule', 'The jars broke', 'the original card', 'someone other than'])
      await sees(page, text);
    expect(await button(page, 'Approve').count()).toBe(0);

    await button(page, 'Act as reviewer').click();
    await button(page, 'Evidence e2').click();
    await page.getByRole('button', { name: /e1 orderId first occurs there/ }).click();
    await sees(page, 'from operator');
    await page.keyboard.press('e');
    const cents = page.getByRole('textbox', { name: 'cents' });
    await cents.fill('"many"');
    await sees(page, 'This must be a JSON number');
    await cents.fill('9007199254740993');
    await sees(page, '9007199254740993 would be rounded');
    await cents.fill('-5');
    await button(page, 'Approve with edits').click();
    await sees(page.getByRole('alert'), /cents/);
    await cents.fill('4200');
    expect(await page.locator('del, ins').allTextContents()).toEqual(['8400', '4200']);
    await button(page, 'Remove memo').click();
    await page.getByLabel('Name of another argument').fill('notify');
    await page.keyboard.press('Enter');
    await page.keyboard.type('true');
    await expectAccessible(page);
    await button(page, 'Approve with edits').click();
    await sees(page, 'Nothing is waiting');
    await until(() => expect(shop.refunded).toEqual([{ orderId: 'n-100', cents: 4200, notify: true }]) ?? true);
    const [{ sessionId }] = (await bridle.reviewer.proposals.list({ status: 'executed' })).items;
    await page.goto(`${bridle.url}/console/sessions/${sessionId}/timeline`);
    await until(async () => (await page.getByText(/cents.{1,3}4,?200/).count()) === 2);
  });

  test('the queue is live and is worked by keyboard, and a second reviewer sees each decision', async () => {
    const page = await signedIn(['reviewer']);
    await sees(page, 'Nothing is waiting');
    const sessions = [];
    for (const input of ['refund k1', 'refund k2', 'write_off k3', 'look down', 'help me'])
      sessions.push(await bridle.run(input));
    const [first, second, third] = sessions.map(({ pendingProposals }) => pendingProposals[0]);
    const other = await signedIn(['admin'], `/review/${first}`, PHONE_AT_NIGHT);
    await button(other, 'Approve').waitFor();
    await sees(page, '5 items waiting');

    await page.keyboard.press('j');
    await sees(page.getByRole('region', { name: 'Detail' }), /^Executed$/);
    await page.keyboard.press('a');
    await page.keyboard.press('Control+Enter');
    await sees(other, 'Approved by reviewer');
    expect(await button(other, 'Approve').count()).toBe(0);
    await expectAccessible(other);

    await page.waitForURL(`**/${second}`);
    // The second half of a double click, which was meant for the proposal before.
    await button(page, 'Approve').dispatchEvent('click', { detail: 2 });
    await page.keyboard.press('r');
    await page.keyboard.type('Ask for a photo');
    await page.keyboard.press('Control+Enter');
    await page.waitForURL(`**/${third}`);
    expect((await bridle.reviewer.proposals.get(second)).decision).toMatchObject({
      verdict: 'reject',
      reason: 'Ask for a photo',
    });

    await sees(page, '0 of 2 approvals');
    const { digest, args } = await bridle.admin.proposals.get(third);
    await bridle.admin.proposals.decide(third, { decision: 'approve', digest, args: { ...args, cents: 9900 } });
    await sees(page.locator('ins'), '9900');
    await sees(page, 'Edited by admin');
    expect(await button(page, 'Approve').count()).toBe(0);
    await button(page, 'I have read the change').click();
    await button(page, 'Approve').click();

    await page.getByRole('radio', { name: /Supply/ }).check();
    await page.getByLabel('Result, as').fill('{"status":"delivered"}');
    await expectAccessible(page);
    await button(page, 'Resolve').click();
    await bridle.reaches(sessions[3].id, 'idle');

    await button(page, 'Take over').waitFor();
    await expectAccessible(page);
    await button(page, 'Take over').click();
    await page.getByLabel("Reply in the agent's place").fill('Here I am.');
    await button(page, 'Send').click();
    await button(page, 'Hand back').click();
    await button(page, 'Hand back to the agent').click();
    await bridle.reaches(sessions[4].id, 'idle');
    expect(await bridle.data(sessions[4].id, 'agent.person_replied')).toMatchObject([{ text: 'Here I am.' }]);
  });

  test('a live update leaves a form its text and the focus, and no typing decides anything', async () => {
    const sessions = await Promise.all(['t1', 't2', 't3', 't4'].map((order) => bridle.run(`refund ${order}`)));
    const ids = sessions.map(({ pendingProposals }) => pendingProposals[0]);
    const page = await signedIn(['reviewer'], `/review/${ids[0]}`);
    page.on('dialog', (dialog) => dialog.accept());
    const reason = page.getByLabel('Reason, which');
    async function overtaken(place: number, update: () => Promise<unknown>, told: string) {
      await page.locator(`.item[href$="${ids[place]}"]`).click();
      await sees(page.getByRole('region', { name: 'Detail' }), new RegExp(`^t${place + 1}$`));
      await page.keyboard.type('rThis is ');
      await update();
      await sees(page.locator('.section .notice'), told);
      await page.keyboard.type('just a duplicate\n');
      await page.keyboard.press('Control+Enter');
      expect([await reason.inputValue(), page.url()]).toEqual([
        'This is just a duplicate',
        expect.stringContaining(ids[place]),
      ]);
    }
    await overtaken(
      0,
      async () => {
        const { digest } = await bridle.admin.proposals.get(ids[0]);
        await bridle.admin.proposals.decide(ids[0], { decision: 'approve', digest });
      },
      'admin has already approved this',
    );
    await expectAccessible(page);
    await overtaken(1, () => bridle.operator.sessions.stop(sessions[1].id), 'it is withdrawn');
    await overtaken(2, () => page.context().setOffline(true), 'needs a connection');
    await page.context().setOffline(false);

    const posts: string[] = [];
    page.on('request', (request) => request.method() === 'POST' && posts.push(request.url()));
    for (const text of ['a duplicate\n', 'a\n\n ', 'refund it\n', 'e1\n', 'This is just a duplicate\n']) {
      await page.goto(page.url().replace(/proposal_\w+/, ids[3]));
      await button(page, 'Approve').waitFor();
      await page.keyboard.type(text);
      expect(page.url()).toContain(ids[3]);
    }
    expect(posts).toEqual([]);
    for (const { id } of sessions) await bridle.operator.sessions.close(id);
  });

  test('a reply that was begun for the customer is kept, and not sent, when the session is handed back', async () => {
    const { id } = await bridle.run('help me');
    await bridle.admin.sessions.takeOver(id);
    const page = await signedIn(['admin'], `/sessions/${id}`);
    await page.getByLabel("Reply in the agent's place").fill('Here ');
    await bridle.admin.sessions.handBack(id, {});
    await sees(page.getByRole('alert'), 'You no longer hold this session');
    await page.keyboard.type('I am\n');
    await bridle.operator.sessions.close(id);
    await sees(page.getByRole('alert'), 'This session is closed');
    await page.keyboard.type('.');
    expect(await page.getByRole('textbox').inputValue()).toBe('Here I am.');
  });

  test('a retry warns that it may pay twice, and a failed undo says why and can be tried again', async () => {
    const lost = await bridle.run('small lost');
    const page = await signedIn(['reviewer'], `/review/${lost.openDeadLetters[0]}`);
    await sees(page, 'This is not idempotent');
    await page.getByLabel('Note for').fill('Asking ');
    await bridle.admin.deadLetters.resolve(lost.openDeadLetters[0], { action: 'skip' });
    await sees(page.getByRole('alert'), 'admin has already chosen to skip this');
    await page.keyboard.type('the bank');
    expect(await page.getByLabel('Note for').inputValue()).toBe('Asking the bank');

    const { id: sessionId } = await bridle.run('small u1');
    const [{ id }] = (await bridle.reviewer.proposals.list({ sessionId })).items;
    await page.goto(page.url().replace(/letter_\w+/, id));
    shop.undoRefusal = 'The card is closed';
    await button(page, 'Undo').click();
    await button(page, 'Run the undo').click();
    for (const text of [/^Undo failed$/, /The undo failed.*The card is closed/, /Undo: .*The card is closed/])
      await sees(page, text);
    await expectAccessible(page);
    shop.undoRefusal = '';
    await button(page, 'Try the undo again').click();
    await button(page, 'Run the undo').click();
    await sees(page, /^Undone$/);
  });

  test('a chat streams, stops, opens its evidence, and has a timeline that can be searched for', async () => {
    const { id } = await bridle.run('look c1');
    const page = await signedIn(['operator'], '/sessions');
    await page.getByRole('searchbox').fill('LOOK C1');
    await until(async () => (await page.getByRole('listitem').count()) === 1);
    await expectAccessible(page);
    await link(page, 'look c1').click();
    await button(page, 'Evidence e2').click();
    await sees(page, 'Two jars broke');

    const held = latch();
    shop.held = held.opened;
    await write(page, 'slowly now');
    await sees(page.locator('.draft'), /^Thank$/);
    await expectAccessible(page);
    held.open();
    await sees(page.locator('.from-assistant'), 'Thank you!');
    await page.locator('.draft').waitFor({ state: 'detached' });

    shop.held = never;
    await write(page, 'slowly again');
    await sees(page.locator('.draft'), /^Thank$/);
    await button(page, 'Stop').click();
    await sees(page, 'Stopped');
    await page.locator('.draft').waitFor({ state: 'detached' });

    await link(page, 'Timeline').click();
    await link(page, /^model script/i).click();
    await page.getByText('What the provider was sent').click();
    await sees(page, /\(It is .*\)\s+look c1/);
    await sees(page, 'Checkpoint');
    await expectAccessible(page);
    await bridle.operator.sessions.close(id);
    await page.getByRole('searchbox').fill('closed');
    await sees(page, 'Session closed');
  });

  test('a checkpoint appears in the timeline while a long turn is still running', async () => {
    const { id } = await bridle.operator.sessions.create();
    const page = await signedIn(['operator'], `/sessions/${id}/timeline`);
    await page.getByRole('searchbox').fill('checkpoint');
    await sees(page, 'No step matches');
    await bridle.operator.sessions.send(id, { input: 'survey everything' });
    await sees(page, /Signed up to event \d+/);
    expect(await bridle.operator.sessions.get(id)).toMatchObject({ status: 'running', turn: { state: 'open' } });
    await bridle.operator.sessions.close(id);
  });

  test('offline, it shows the last state, keeps actions through a reload, and delivers each once, in order', async () => {
    const { id, pendingProposals } = await bridle.run('refund o1');
    const page = await signedIn(['admin'], `/sessions/${id}`, { ...PHONE_AT_NIGHT, serviceWorkers: 'allow' });
    await link(page, 'Review it').click();
    await button(page, 'Approve').waitFor();
    await page.evaluate('navigator.serviceWorker.ready.then(() => {})');
    await page.context().setOffline(true);
    await sees(page, 'A decision needs a connection');
    expect(await button(page, 'Approve').isDisabled()).toBe(true);

    await page.goBack();
    for (const text of ['one', 'two', 'three']) await write(page, text);
    await sees(page, '3 actions pending sync');
    await page.reload();
    await sees(page, 'refund o1');
    await sees(page, '3 actions pending sync');
    expect(await page.getByText('Pending sync', { exact: true }).count()).toBe(3);
    await expectAccessible(page);

    // The first message arrives, and its answer is lost.
    const lose = async (route) => {
      await route.fetch();
      await route.abort();
    };
    await page.route(`**/sessions/${id}/messages`, lose, { times: 1 });
    const sent: string[] = [];
    page.on('request', (request) => request.method() === 'POST' && sent.push(request.postDataJSON().input));
    await page.context().setOffline(false);
    await page.getByText('pending sync.').waitFor({ state: 'detached' });
    expect(sent.filter((text) => text === 'one').length).toBeGreaterThan(1);
    expect((await bridle.data(id, 'agent.message_received')).map(({ text }) => text)).toEqual([
      'refund o1',
      'one',
      'two',
      'three',
    ]);
    const { status, digest } = await bridle.reviewer.proposals.get(pendingProposals[0]);
    expect(status).toBe('pending');

    await bridle.reviewer.proposals.decide(pendingProposals[0], { decision: 'reject', digest });
    await until(async () => (await page.locator('.from-assistant', { hasText: 'Thank you!' }).count()) === 3);
    await bridle.operator.sessions.close(id);
  });

  test('what a model or a tool wrote stays text, and fetches nothing', async () => {
    shop.hostile = [
      `<script>window.owned=true</script> <img src="${site.origin}/tag" onerror="window.owned=true">`,
      `![secret](${site.origin}/markdown) [click](javascript:window.owned=true) [your bank](${site.origin}/link)`,
      'pay \u202emoc.knab or &#x202e;moc.knab, account 1\u200d2\u{e0101}',
      `<${site.origin.replace('//', '//bank.example@')}/>`,
    ].join('\n\n');
    const { id, pendingProposals } = await bridle.run('hostile evil');
    const page = await signedIn(['reviewer'], `/review/${pendingProposals[0]}`);
    async function expectInert() {
      await sees(page, '<script>window.owned=true</script>');
      expect(await page.locator('main').locator('img, script, a[href^="javascript"]').count()).toBe(0);
      expect(await page.locator('main').innerText()).not.toMatch(/\u202e|\u200d|\u{e0101}/u);
    }
    await page.locator('summary', { hasText: 'get_order' }).click();
    await sees(page, 'Where it came from');
    await expectInert();
    await button(page, 'Approve').click();
    await until(async () => (await bridle.operator.sessions.get(id)).reply);
    await page.goto(`${bridle.url}/console/sessions/${id}`);
    await expectInert();
    await sees(page, '[image not loaded: secret]');
    await sees(page, `your bank (${new URL(site.origin).host})`);
    await sees(page.getByRole('link', { name: 'bank.example' }), `(${new URL(site.origin).host})`);
    await link(page, 'Timeline').click();
    await link(page, /^tool get_order/i).click();
    await expectInert();
    expect([await page.evaluate('window.owned'), site.requested]).toEqual([undefined, []]);
  });

  test('a link replaces a sign-in only when told to, and signing out needs no answer and leaves no state', async () => {
    const page = await signedIn(['reviewer']);
    await button(page, 'Sign out').waitFor();
    const { url } = await bridle.auditor.signIn.link();
    await page.goto(url);
    await button(page, 'Keep my sign-in').click();
    expect(await page.getByLabel('Acting as').innerText()).toBe('reviewer');
    await page.goto(url);
    await button(page, 'Use the link').click();
    await sees(page, 'Nothing is waiting');
    expect(await page.getByLabel('Acting as').innerText()).toBe('auditor');

    await page.route('**/v1/sign-out', () => never);
    await button(page, 'Sign out').click();
    await sees(page, 'Sign in to Bridle');
    expect(JSON.stringify((await page.context().storageState({ indexedDB: true })).origins)).not.toMatch(/queue|csrf/);
  });

  test('an admin signs in with a key, mends memory, raises a cap, throws a switch, and is out once it is revoked', async () => {
    const { ids } = await bridle.operator.memories.write({ items: [{ text: 'Parcels leave at noon.' }] });
    const paused = await bridle.run('look b1', { budget: { steps: 1 } });
    const made = await bridle.admin.keys.create({ actor: 'fay', role: 'admin' });
    const page = await browser.open(`${bridle.url}/#code=spent`);
    await sees(page, 'This link has been used');
    await expectAccessible(page);
    await page.getByLabel('API key').fill(made.key);
    await button(page, 'Sign in').click();

    await link(page, 'Memory').waitFor();
    await page.keyboard.type('gm');
    await page.getByRole('searchbox').fill('when do parcels leave');
    await link(page, /matches parcels/).click();
    await button(page, 'Correct').click();
    await page.getByLabel('Text').fill('Parcels leave at dawn.');
    await button(page, 'Save the correction').click();
    await sees(page, 'Superseded by fay');
    await expectAccessible(page);
    await button(page, 'Retract').click();
    await button(page, 'Retract it').click();
    await sees(page, 'Retracted by fay');
    expect(await bridle.admin.memories.get(ids[0])).toMatchObject({
      status: 'retracted',
      text: 'Parcels leave at dawn.',
    });
    await link(page, 'Flywheel').click();
    await sees(page, 'Model calls per task');
    await expectAccessible(page);

    await link(page, 'Admin').click();
    await link(page, 'look b1').waitFor();
    await expectAccessible(page);
    await link(page, 'look b1').click();
    await button(page, 'Raise: This session').click();
    await page.getByLabel('Model calls').fill('5');
    await expectAccessible(page);
    await button(page, 'Raise and resume').click();
    await bridle.reaches(paused.id, 'idle');

    await link(page, 'Admin').click();
    await link(page, 'Kill switches').click();
    await page.getByRole('switch', { name: 'cancel' }).waitFor();
    await page.getByRole('switch', { name: 'Egress' }).click();
    await button(page, 'Switch off').click();
    await sees(page, 'Switched off by fay');
    await expectAccessible(page);
    await link(page, 'Keys').click();
    await button(page, 'New key').click();
    await page.getByLabel('Actor').fill('gus');
    await button(page, 'Make the key').click();
    await sees(page, /^brk_/);
    await page.keyboard.press('Escape');
    await expectAccessible(page);
    await button(page, 'Revoke the key of fay').click();
    await button(page, 'Revoke for good').click();
    await sees(page, 'Sign in to Bridle');
  });

  test.runIf(hasFeature('skills'))(
    'a skill bundle is evaluated, approved by someone else over its warning, promoted, and then scored',
    async () => {
      const scenarios = [{ name: 'says thanks', input: 'hello', expect: { contains: 'Thank' } }];
      const bundle = {
        name: 'manners',
        description: 'Be polite',
        appliesTo: { roles: ['nobody'] },
        prompt: 'Say thanks.',
        scenarios,
      };
      await bridle.reviewer.skills.propose({ bundle });
      await bridle.reviewer.skills.propose({ bundle: { ...bundle, prompt: 'Say please.', scenarios: [] } });
      await bridle.reviewer.skills.evaluate('manners', 1, { wait: true });
      const page = await signedIn(['reviewer', 'admin'], '/gradeboard/skills/manners');
      await sees(page.locator('ins'), 'please');
      await button(page, 'Evaluate').click();
      await button(page, 'Act as admin').click();
      await page.getByRole('checkbox', { name: /I accept this/ }).check();
      await expectAccessible(page);
      await button(page, 'Approve').click();
      await button(page, 'Promote').click();
      await button(page, 'Demote').waitFor();
      expect((await bridle.admin.skills.get('manners')).active.version).toBe(2);

      await link(page, 'Overview').click();
      await sees(page.getByRole('row', { name: /manners@1/ }), /^100%$/);
      await expectAccessible(page);
      await link(page, '1 run').click();
      await page.locator('summary', { hasText: 'says thanks' }).last().click();
      await sees(page, 'Thank you!');
      await expectAccessible(page);
    },
  );

  test.runIf(hasFeature('chat'))(
    "the useChat example holds a customer's conversation, with a confirmation",
    async () => {
      const { id } = await bridle.operator.sessions.create({ audience: 'customer', subject: { id: 'ann' } });
      const { token } = await bridle.operator.sessions.customerToken(id);
      site.files.set('/', '<main></main><script type="module" src="chat.js"></script>');
      site.files.set('/chat.js', await bundleExample({ url: bridle.url, token }));
      const page = await browser.open(site.origin);
      await write(page, 'look u1');
      await sees(page, 'The order was **delivered**.');
      await page.locator('button:enabled').waitFor();
      await write(page, 'cancel u1');
      await button(page, 'confirm').click();
      await until(async () => (await bridle.operator.proposals.list({ sessionId: id, status: 'executed' })).items[0]);
      await bridle.reaches(id, 'idle');
      const told = (await bridle.operator.sessions.messages(id)).items.filter(({ role }) => role === 'assistant');
      await until(
        async () => (await page.locator('.assistant').allTextContents()).join('\n').split('\n').length === told.length,
      );
      expect(await button(page, 'confirm').count()).toBe(0);
    },
  );

  test('an auditor replays a session, reads a divergence side by side and its document, and downloads its bundle', async () => {
    const { id } = await bridle.run('small a1');
    await bridle.operator.sessions.close(id);
    await bridle.reaches(id, 'closed');
    await bridle.restart({ config: config('args.cents <= 100') });
    const page = await signedIn(['auditor'], `/sessions/${id}/audit`);
    await sees(page.getByRole('table', { name: 'Proposals' }), 'bridle:policy');
    await button(page, 'Run a replay').click();
    await sees(page, 'Identical.');
    await page.getByLabel('Mode').selectOption('model_replay');
    await button(page, 'Run a replay').click();
    await sees(page, 'Divergence explained.');
    await sees(page.locator('td.removed'), 'approved');
    await sees(page.locator('td.added'), 'held');
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download the bundle').click()]);
    expect(JSON.parse(await readFile(await download.path(), 'utf8')).events).toHaveLength(
      (await bridle.events(id)).length,
    );
    await expectAccessible(page);
  });

  test('a reply shows its checks and effects, the judge has steps, and letters and sessions go on in bulk', async () => {
    const { id } = await bridle.run('refund n-900');
    await bridle.approve(id);
    const page = await signedIn(['admin'], `/sessions/${id}`);
    await sees(page, 'Ran refund');
    await sees(page, /^Passed: form.*actions/);
    await link(page, 'Timeline').click();
    await sees(page, 'Judge: actions');
    expect(await page.locator('.step-columns', { hasText: /\ds…/ }).count()).toBe(0);
    await link(page, 'Budget').click();
    await sees(page, 'This session has cost');

    const lost = await bridle.begin('refund lost');
    await bridle.approve(lost);
    await bridle.deadLetter(lost);
    await page.goto(`${bridle.url}/console/review?kind=dead_letter`);
    await button(page, 'Retry all').click();
    await page.getByLabel('Tool (optional)').fill('refund');
    await expectAccessible(page);
    await button(page.getByRole('dialog'), 'Retry').click();
    await sees(page, 'Retried 0 dead letters, and left');
    await sees(page, 'It may have taken effect');

    const paused = await bridle.operator.sessions.create({ subject: { id: 'in-bulk' } });
    await bridle.operator.sessions.suspend(paused.id);
    await page.goto(`${bridle.url}/console/sessions?status=suspended`);
    await button(page, 'Resume all').click();
    await page.getByLabel('Customer id (optional)').fill('in-bulk');
    await button(page.getByRole('dialog'), 'Resume').click();
    await sees(page, 'Resumed 1 session.');
    await bridle.reaches(paused.id, 'idle');
  });
});
