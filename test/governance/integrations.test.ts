// Deciding from another channel, and proposals that wait too long.
import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { hasFeature } from '../support/features.ts';
import { ownHarness } from '../support/harness.ts';
import { refundDesk, reviewer } from '../support/refunds.ts';
import { until } from '../support/waiting.ts';
import { httpServer } from '../toolkits/support.ts';

const secret = `whsec_${Buffer.alloc(32).toString('base64')}`;
const SSO = 'oidc:corp:00u1';
const scripts = hasFeature('scripts') && { scripts: true };

async function endpoint() {
  const { url, received } = await httpServer((response) => response.end());
  return { url, events: () => received.map(({ body, headers }) => new Webhook(secret).verify(body, headers)) };
}

test.runIf(hasFeature('webhooks'))("an integration decides for a person, under that person's own rights", async () => {
  const { config, ran, propose, proposeMany } = refundDesk({
    wire: { review: { quorum: 2, expertise: ['finance', 'tax'] } },
  });
  const [full, bare] = [await endpoint(), await endpoint()];
  const webhooks = [
    { url: full.url, secret, includeProposal: true },
    { url: bare.url, secret },
  ];
  const actors = [
    { tenant: 'default', id: 'teams', role: 'integration' },
    ...[reviewer('fay'), reviewer('fay', 'finance', 'tax'), reviewer('half', 'finance'), reviewer('half', 'tax')],
    reviewer('operator', 'finance', 'tax'),
    { ...reviewer('stranger', 'finance', 'tax'), tenant: 'acme' },
  ];
  const tenants = { default: { reviewers: { [SSO]: { expertise: ['finance', 'tax'] } } } };
  const bridle = await ownHarness({ ...config, ...scripts, webhooks, tenants }, { actors });
  const gone = await bridle.admin.keys.create({ actor: 'gone', role: 'reviewer', expertise: ['finance', 'tax'] });
  await bridle.admin.keys.revoke(gone.id);

  const { sessionId } = await propose(bridle, 'wire', { orderId: 'W-1' });
  const { id, digest, args } = (await until(() => full.events()[0])).data.proposal;
  expect(args).toEqual({ orderId: 'W-1', cents: 900 });
  expect((await until(() => bare.events()[0])).data).not.toHaveProperty('proposal');

  const teams = bridle.as('teams');
  const approve = (person, more = {}, client = teams) =>
    client.proposals.decide(id, { decision: 'approve', digest, for: person, ...more }).then(
      ({ status }) => status,
      ({ code }) => code,
    );
  const refused = [undefined, 'nobody', 'gone', 'auditor', 'teams', 'stranger', 'half', 'operator'];
  expect(await Promise.all(refused.map((person) => approve(person)))).toEqual([
    'invalid_request',
    ...Array(6).fill('forbidden'),
    'own_proposal',
  ]);
  expect([await approve('fay', {}, bridle.admin), await approve('fay', {}, bridle.reviewer)]).toEqual([
    'forbidden',
    'forbidden',
  ]);
  await expect(teams.sessions.get(sessionId)).rejects.toMatchObject({ code: 'forbidden' });
  expect(await approve('fay', { digest: 'other' })).toBe('stale_digest');
  expect([await approve('fay'), await approve('fay'), await approve(SSO)]).toEqual([
    'pending',
    'already_decided',
    'approved',
  ]);

  await bridle.reaches(sessionId, 'idle');
  expect(ran).toEqual([args]);
  expect(await teams.proposals.get(id)).toMatchObject({
    approvals: ['fay', SSO].map((actor) => ({ actor, via: 'teams', expertise: ['finance', 'tax'] })),
    decision: { actor: SSO, via: 'teams' },
  });

  if (!scripts) return;
  const ofScript = await proposeMany(bridle, 'refund', 2);
  const batch = await until(async () => (await bridle.reviewer.batches.list({ sessionId: ofScript })).items[0]);
  const strike = (await teams.batches.get(batch.id)).rows.map(({ id, digest }) => ({ id, digest }));
  await teams.batches.decide(batch.id, { strike, for: 'half' });
  expect(await bridle.data(ofScript, 'openclaw.action_rejected')).toMatchObject(
    Array(2).fill({ actor: 'half', via: 'teams' }),
  );
});

test.runIf(hasFeature('webhooks'))(
  'a waiting proposal or batch is announced again and then escalated, once, across a restart',
  async () => {
    expect(() => refundDesk({ late: { review: { remindAfter: '2d', expiresAfter: '1d' } } })).toThrow('longer than');
    const { config, propose, proposeMany } = refundDesk({
      urgent: { review: { remindAfter: '300ms', escalateAfter: '2s' } },
      patient: { review: { remindAfter: '1h' } },
    });
    const { url, events } = await endpoint();
    const overdue = ['openclaw.action_reminded', 'openclaw.action_escalated'];
    const bridle = await ownHarness({ ...config, ...scripts, webhooks: [{ url, secret, events: overdue }] });
    const patient = await propose(bridle, 'patient', {});
    const ofScript = scripts && (await proposeMany(bridle, 'urgent', 3));
    if (ofScript) await until(async () => (await bridle.reviewer.proposals.list({ sessionId: ofScript })).items[2]);
    const urgent = await propose(bridle, 'urgent', {});
    await bridle.restart();

    for (const sessionId of [urgent.sessionId, ofScript || []].flat()) {
      const heard = () => new Set(events().flatMap(({ type, data }) => (data.sessionId === sessionId ? type : [])));
      await until(() => heard().size === 2);
      expect((await bridle.approve(sessionId)).overdue).toBe('escalated');
      await until(async () => (await bridle.types(sessionId)).includes('openclaw.action_executed'));
      expect((await bridle.types(sessionId)).filter((type) => overdue.includes(type))).toEqual(overdue);
    }
    expect((await bridle.approve(patient.sessionId)).overdue).toBeUndefined();
  },
);
