import { expect, test } from 'vitest';
import { mailTool } from '../../index.ts';
import { mailOptions } from '../../tools/mail/options.ts';
import { attempt, selfSigned, smtpServer } from './support.ts';

const from = 'agent@shop.test';
const letter = { to: ['ann@example.test'], subject: 'Your order', text: 'It has shipped.' };
const reply = (responseCode, message) => Object.assign(new Error(message), { responseCode });
const send = (smtp, args = {}, context = {}) =>
  attempt(mailTool({ smtp, from, fromName: 'Shop' }), { ...letter, ...args }, { allow: ['@example.test'], ...context });
const NOT_SENT = { kind: 'fault', mayHaveRun: false };

test('the envelope has the pinned sender and exactly the recipients, whatever the text says', async () => {
  const { smtp, received } = await smtpServer();
  const text = 'Bcc: eve@other.test\r\n.\r\nRCPT TO:<eve@other.test>\n.\nEnd';
  const { value } = await send(smtp, { cc: ['bob@example.test', 'ann@example.test'], text });
  const to = ['ann@example.test', 'bob@example.test'];
  expect(value).toMatchObject({ status: 'sent', accepted: to, rejected: [] });
  expect(received).toMatchObject([{ from, to }]);
  const [head, body] = received[0].raw.split('\r\n\r\n');
  expect(head).toContain(`From: Shop <${from}>`);
  expect(head).toContain('Content-Type: text/plain');
  expect(head).toContain(value.messageId);
  expect(head).not.toContain('eve@');
  expect(body).toContain('End');
});

test('the Message-ID follows from the idempotency key', async () => {
  const { smtp } = await smtpServer();
  const sent = await Promise.all(['a', 'a', 'b'].map((idempotencyKey) => send(smtp, {}, { idempotencyKey })));
  const [first, again, other] = sent.map(({ value }) => value.messageId);
  expect(first).toMatch(/^<\w{32}@shop\.test>$/);
  expect(again).toBe(first);
  expect(other).not.toBe(first);
});

test('bad input is refused by name, and nothing is sent', async () => {
  const { smtp, received } = await smtpServer();
  const many = Array.from({ length: 10 }, (_, index) => `p${index}@example.test`);
  for (const [args, field] of [
    [{ subject: 'Hi\r\nBcc: eve@other.test' }, 'subject'],
    [{ to: ['ann@example.test, eve@other.test'] }, 'to[0]'],
    [{ to: ['Ann <ann@example.test>'] }, 'to[0]'],
    [{ to: [] }, 'to'],
    [{ cc: many }, 'cc'],
    [{ text: { path: 'notes.txt' } }, 'text'],
    [{ from: 'boss@shop.test' }, '"from"'],
  ]) {
    expect((await send(smtp, args)).invalid).toContain(field);
  }
  expect(await send(smtp, { cc: ['eve@other.test'] })).toMatchObject({
    ok: false,
    text: expect.stringContaining('allowlist'),
  });
  expect(received).toEqual([]);
});

test('refused recipients are reported, and refusing all of them is an error', async () => {
  const onRcptTo = ({ address }, _, done) => done(address.startsWith('gone') ? reply(550, 'No such user') : null);
  const { smtp, received } = await smtpServer({ onRcptTo });
  expect((await send(smtp, { cc: ['gone@example.test'] })).value).toMatchObject({
    status: 'sent to some recipients only',
    accepted: ['ann@example.test'],
    rejected: [{ recipient: 'gone@example.test', reason: '550 No such user' }],
  });
  const refused = await send(smtp, { to: 'gone@example.test' });
  expect(refused).toMatchObject({ kind: 'result', ok: false, text: expect.stringMatching(/^Nothing was sent.*550/) });
  expect(received).toHaveLength(1);
});

const hangUp = (_, server) => {
  for (const connection of server.connections) connection._socket.destroy();
};

test.for([
  ['a refused connection', { onConnect: (_, done) => done(reply(421, 'Busy')) }, NOT_SENT],
  ['a deferred recipient', { onRcptTo: (_, __, done) => done(reply(451, 'Later')) }, NOT_SENT],
  ['a deferred message', { afterData: (done) => done(reply(451, 'Later')) }, NOT_SENT],
  ['a refused message', { afterData: (done) => done(reply(554, 'Spam')) }, { kind: 'result', ok: false }],
  ['a hang-up after the message', { afterData: hangUp }, { kind: 'fault', mayHaveRun: true }],
])('%s says whether the mail may have gone', async ([, options, outcome]) => {
  expect(await send((await smtpServer(options)).smtp)).toMatchObject(outcome);
});

test('a timeout ends the wait for an answer', async () => {
  const timeout = new AbortController();
  const { smtp } = await smtpServer({ afterData: () => timeout.abort() });
  expect(await send(smtp, {}, { signal: timeout.signal })).toMatchObject({ code: 'timeout', mayHaveRun: true });
});

test('credentials that the server quotes stay out of the error', async () => {
  const auth = { user: 'mailer', pass: 'hunter2-secret' };
  const encoded = Buffer.from(`\0${auth.user}\0${auth.pass}`).toString('base64');
  const { smtp } = await smtpServer({ onAuth: (_, __, done) => done(reply(535, `Bad ${auth.pass} in ${encoded}`)) });
  const outcome = await send({ ...smtp, auth });
  expect(outcome).toMatchObject(NOT_SENT);
  expect(outcome.detail).toContain('535 Bad [redacted] in [redacted]');
});

test('with TLS, mail goes only to a server that offers it with a trusted certificate', async () => {
  const { key, cert: ca } = selfSigned();
  const onAuth = ({ username }, _, done) => done(null, { user: username });
  for (const tls of ['starttls', 'implicit']) {
    const { smtp, received } = await smtpServer({ key, cert: ca, onAuth, secure: tls === 'implicit' });
    expect(await send({ ...smtp, tls })).toMatchObject(NOT_SENT);
    await send({ ...smtp, tls, ca, auth: { user: 'mailer', pass: 'secret' } });
    expect(received).toMatchObject([{ secure: true, user: 'mailer' }]);
  }
  const plain = await smtpServer({ disabledCommands: ['STARTTLS'] });
  expect(await send({ ...plain.smtp, tls: 'starttls', ca })).toMatchObject(NOT_SENT);
  expect(plain.received).toEqual([]);
});

test('TLS can be off only on loopback', () => {
  const tlsOf = (smtp) => mailOptions.parse({ smtp, from }).smtp.tls;
  expect(tlsOf({ host: 'localhost' })).toBe('none');
  expect(tlsOf({ host: '127.0.0.1.example.test' })).toBe('starttls');
  expect(tlsOf({ host: 'mail.example.test', port: 465 })).toBe('implicit');
  expect(() => mailTool({ smtp: { host: 'mail.example.test', tls: 'none' }, from })).toThrow('smtp.tls');
});

test('options adjust a tool, and cannot weaken it', () => {
  const specOf = (tool) => mailTool({ smtp: { host: 'localhost' }, from, tool }).spec;
  expect(specOf({ name: 'notify', review: { quorum: 2 }, audiences: undefined })).toMatchObject({
    name: 'notify',
    tier: 'egress',
    recipients: ['to', 'cc'],
    audiences: ['operator', 'federal'],
    review: { quorum: 2 },
    inputSchema: { required: ['to', 'subject', 'text'], properties: { to: { type: 'array' } } },
  });
  for (const weaker of [{ tier: 'read' }, { recipients: [] }, { idempotent: true }, { run() {} }]) {
    expect(() => specOf(weaker)).toThrow(`tool: ${Object.keys(weaker)[0]} cannot be set`);
  }
});
