// Single sign-on against a real provider, and what the console says when access ends.
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../client/index.ts';
import { skipAhead } from '../access/clock.ts';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { startIdentityProvider } from '../support/identity-provider.ts';
import { button, expectAccessible, PHONE, sees, useBrowser } from './browser.ts';
import { shopConfig } from './shop.ts';

const MINUTE = 60_000;

const browser = await useBrowser();
const corp = await startIdentityProvider();
afterAll(corp.close);
const LISTED = ['stays', 'removed', 'demoted', 'moved'];
const reviewers = Object.fromEntries(LISTED.map((sub) => [`oidc:corp:${sub}`, { role: 'reviewer' }]));
const bridle = await useHarness(
  { ...shopConfig(), tenants: { default: { reviewers }, acme: {} }, oidc: corp.config() },
  { actors: [{ tenant: 'default', id: 'bot', role: 'integration' }] },
);
corp.serve(bridle.url);

function hire(sub: string, claims: object = {}): string {
  corp.people.set(sub, { email: `${sub}@example.com`, org: 'default', groups: ['approvers'], ...claims });
  return sub;
}
const signIn = (sub: string) => corp.signIn(sub, bridle.url);
const refusal = (asked: Promise<unknown>) => asked.then(String, ({ status, message }) => `${status} ${message}`);

describe('single sign-on', () => {
  test('claims give the tenant, the role and the expertise, and the cookie needs its token and its origin', async () => {
    const { client, cookie, credentials, actors } = await signIn(hire('fay', { org: 'acme', skills: ['finance'] }));
    const fay = { id: 'oidc:corp:fay', role: 'reviewer', expertise: ['finance'] };
    expect([await client.me(), actors]).toMatchObject([{ ...fay, tenant: 'acme' }, [{ name: 'fay@example.com' }]]);
    const halves = { cookie, 'bridle-csrf': credentials.csrfToken, 'bridle-key-id': credentials.keyId };
    const status = async (headers: object, route = 'GET /v1/me') =>
      (await send(bridle, route, { key: null, headers: { ...halves, ...headers } })).status;
    expect([
      await status({ cookie: '' }),
      await status({ 'bridle-csrf': 'other' }),
      await status({ origin: 'http://127.0.0.1:1' }),
      await status({}, 'GET /v1/keys'),
      await status({}, 'POST /v1/sign-in-links'),
    ]).toEqual([401, 401, 403, 403, 403]);

    await expect(signIn(hire('gus', { org: 'nowhere' }))).rejects.toThrow('is of an unknown tenant');
    await expect(signIn('stranger')).rejects.toThrow('Corp refused the sign-in: access_denied');

    const { revocations } = corp.state;
    const idToken = new URL((await client.signIn.end()).url).searchParams.get('id_token_hint');
    expect([await status({}), corp.state.revocations]).toEqual([401, revocations + 1]);
    expect(await refusal(createClient({ url: bridle.url, apiKey: idToken }).me())).toMatch(/^401 .*no audience/);
  });

  test("an answer counts once, and only with its own attempt's state, nonce and verifier", async () => {
    const { signIn: api } = createClient({ url: bridle.url, apiKey: '' });
    const [own, other] = [await api.beginSso({ provider: 'corp' }), await api.beginSso({ provider: 'corp' })];
    const finish = (query: string) => api.withSso({ provider: 'corp', secret: own.secret, query });
    for (const name of ['state', 'nonce', 'code_challenge']) {
      const url = new URL(own.url);
      url.searchParams.set(name, new URL(other.url).searchParams.get(name));
      expect(await refusal(finish(await corp.logIn(url.href, hire('fay')))), name).toMatch(/^401/);
    }
    const query = await corp.logIn(own.url, 'fay');
    expect((await finish(query)).tenant).toBe('default');
    expect(await refusal(finish(query))).toBe('401 Corp refused the sign-in: invalid_grant');
    expect(await refusal(api.beginSso({ provider: 'constructor' }))).toMatch(/^404/);
  });

  test('the provider is asked again: a removal or a change ends a sign-in, and an outage only holds it', async () => {
    const [stays, ...others] = await Promise.all(LISTED.map(async (sub) => (await signIn(hire(sub))).client));
    corp.people.delete('removed');
    hire('demoted', { groups: [] });
    hire('moved', { skills: ['tax'] });
    skipAhead(6 * MINUTE);
    corp.state.isDown = true;
    expect(await refusal(stays.me())).toMatch(/^503 Bridle cannot check your sign-in with Corp/);
    corp.state.isDown = false;
    expect((await stays.me()).role).toBe('reviewer');
    expect(await Promise.all(others.map((client) => refusal(client.me())))).toEqual([
      '401 Corp has ended your sign-in',
      '401 Your account (demoted@example.com) has no role in Bridle',
      '401 Your access has changed, so you need to sign in again',
    ]);
    const { id, digest } = await bridle.proposal((await bridle.run('refund sso-0')).id);
    const rejectFor = (sub) =>
      bridle.as('bot').proposals.decide(id, { decision: 'reject', digest, for: `oidc:corp:${sub}` });
    for (const sub of ['removed', 'demoted'])
      expect(await refusal(rejectFor(sub))).toMatch(/^403 The identity provider/);
    expect((await rejectFor('stays')).status).toBe('rejected');
    expect(JSON.stringify([bridle.logs, bridle.infos])).not.toMatch(/eyJ|se-cr_et|@example/);
  });

  test('a sign-in expires, and with its ID token if there is no refresh token', async () => {
    const long = await signIn(hire('fay'));
    corp.state.givesRefreshTokens = false;
    onTestFinished(() => void Object.assign(corp.state, { givesRefreshTokens: true }));
    const short = await signIn('fay');
    const minutesOf = ({ expiresAt }) => Math.round((Date.parse(expiresAt) - Date.now()) / MINUTE);
    expect([long, short].map(minutesOf)).toEqual([720, 60]);
    skipAhead(721 * MINUTE);
    for (const { client } of [long, short]) expect(await refusal(client.me())).toBe('401 Your sign-in has expired');
  });
});

describe.skipIf(!browser)('in the console', () => {
  async function logIn(page, user: string, via = 'Sign in with Corp'): Promise<void> {
    await button(page, via).click();
    await page.getByLabel('User').fill(user);
    await button(page, 'Continue').click();
  }

  test('a reviewer follows a link, signs in, approves, and signs out at the provider too', async () => {
    const session = await bridle.run('refund sso-1');
    const { id } = await bridle.proposal(session.id);
    const linked = `${bridle.url}/console/review/${id}?kind=proposal`;
    const page = await browser.open(`${bridle.url}/console/sso/corp?code=theirs&state=theirs`, {
      serviceWorkers: 'allow',
    });
    await sees(page, 'not begun in this tab');
    // Unlike Firefox, Chromium logs nothing of a violation that a script catches.
    await page.addInitScript(
      'addEventListener("securitypolicyviolation", () => console.log("Content Security Policy"))',
    );
    await page.goto(linked);
    await logIn(page, hire('intern', { groups: ['everyone'] }));
    await sees(page, 'Your account (intern@example.com) has no role in Bridle');
    await expectAccessible(page);
    await logIn(page, hire('fay'), 'Sign in with Corp again');
    await sees(page, 'The jars broke');
    expect([page.url(), await page.getByLabel('Acting as').innerText()]).toEqual([
      linked,
      'fay@example.com (reviewer)',
    ]);
    await button(page, 'Approve').click();
    await bridle.reaches(session.id, 'idle');
    expect((await bridle.reviewer.proposals.get(id)).decision.actor).toBe('oidc:corp:fay');

    await button(page, 'Sign out').click();
    await button(page, 'Leave Corp').click();
    await button(page, 'Sign in with Corp').click();
    await page.getByLabel('User').waitFor();
  });

  test('offline, the last state is shown until the sign-in expires, and is then deleted', async () => {
    const page = await browser.open(bridle.url, { ...PHONE, serviceWorkers: 'allow' });
    await logIn(page, hire('someone.with.a.rather.long.name'));
    await sees(page, 'Nothing is waiting');
    await expectAccessible(page);
    await page.evaluate('navigator.serviceWorker.ready.then(() => {})');
    await page.context().setOffline(true);
    await page.clock.install();
    await page.reload();
    await sees(page, 'Offline. This is the last synced state');
    await page.clock.fastForward(721 * MINUTE);
    await sees(page, 'Your sign-in has expired');
    expect(JSON.stringify((await page.context().storageState({ indexedDB: true })).origins)).not.toMatch(/queue|csrf/);
    await page.context().setOffline(false);
    await button(page, 'Sign in with Corp').click();
    await sees(page, 'Nothing is waiting');
  });

  test('an open page follows the switches, the last admin key has a warning, and a revoked key a reason', async () => {
    const { clients, keys } = bridle.tenants.acme;
    const made = await clients.admin.keys.create({ actor: 'ada', role: 'admin' });
    const { url } = await clients.admin.signIn.link({ otherKeys: [made.key] });
    const page = await browser.open(url.replace('/console/', '/console/admin/switches'));
    await page.getByRole('switch', { name: 'Egress', checked: true }).waitFor();
    await clients.admin.switches.set({ target: 'egress', off: true, reason: 'A leak' });
    await sees(page, 'A leak');

    await page.getByRole('link', { name: 'Keys' }).click();
    await button(page, 'Revoke the key of admin').click();
    expect(await page.getByRole('dialog').innerText()).not.toContain('last admin key');
    await button(page, 'Revoke for good').click();
    await sees(page, 'The key of admin was revoked');
    await expectAccessible(page);
    await button(page, 'Revoke the key of ada').click();
    await sees(page, 'This is the last admin key');
    await button(page, 'Revoke for good').click();
    await sees(page, 'Sign in to Bridle');
    await page.reload();
    await sees(page, 'The key of ada was revoked');
    await page.getByLabel('API key').fill(keys.admin);
    await button(page, 'Sign in').click();
    await sees(page.getByRole('alert'), 'The key of admin was revoked');
  });
});
