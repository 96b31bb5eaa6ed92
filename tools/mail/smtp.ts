import { Readable } from 'node:stream';
import MailComposer from 'nodemailer/lib/mail-composer';
import SMTPConnection from 'nodemailer/lib/smtp-connection';
import { ToolRefusal, TransportError } from '../../core/types/tool.ts';
import { type Redact, redactor } from '../secrets.ts';
import type { Smtp } from './options.ts';

interface Message {
  from: { name: string; address: string };
  to: string[];
  cc: string[];
  subject: string;
  text: string;
  messageId: string;
}

/** Well within the tool's default timeout, past which even a silent server would make the outcome unknown. */
const CONNECT_TIMEOUT_MS = 10_000;

/** Uses nodemailer's connection and not its transport, which cannot be aborted or say how far it got. */
export async function sendMail(
  smtp: Smtp,
  envelope: { from: string; to: string[] },
  message: Message,
  signal: AbortSignal,
) {
  const composer = new MailComposer({ ...message, disableFileAccess: true, disableUrlAccess: true });
  const bytes = await composer.compile().build();
  let handedOver = false;
  // The stream is first read once the server has answered DATA, so `handedOver` tells whether it may have the message.
  const body = new Readable({
    read() {
      handedOver = true;
      this.push(bytes);
      this.push(null);
    },
  });
  const redact = redactor(credentialForms(smtp));
  const connection = connectionTo(smtp);
  try {
    const { accepted, rejectedErrors = [] } = await new Promise<SMTPConnection.SentMessageInfo>((resolve, reject) => {
      signal.throwIfAborted();
      signal.addEventListener('abort', () => reject(new Error('Timed out')), { once: true });
      connection.on('error', reject);
      connection.on('end', () => setImmediate(reject, new Error('The server closed the connection')));
      const andThen = (next: () => void) => (error?: Error | null) => (error ? reject(error) : next());
      const send = () =>
        connection.send({ ...envelope }, body, (error, info) => (error ? reject(error) : resolve(info)));
      connection.connect(andThen(() => (smtp.auth ? connection.login({ ...smtp.auth }, andThen(send)) : send())));
    });
    connection.quit();
    const rejected = rejectedErrors.map(({ recipient, response = '' }) => ({ recipient, reason: redact(response) }));
    return { status: rejected.length > 0 ? 'sent to some recipients only' : 'sent', accepted, rejected };
  } catch (error) {
    throw failureOf(error as SMTPConnection.SMTPError, handedOver, redact);
  } finally {
    connection.close();
  }
}

function connectionTo({ host, port, tls, ca }: Smtp): SMTPConnection {
  return new SMTPConnection({
    // nodemailer would ask DNS even for this name, and a plain connection must stay on this machine.
    host: tls === 'none' && host === 'localhost' ? '127.0.0.1' : host,
    port,
    secure: tls === 'implicit',
    requireTLS: tls === 'starttls',
    ignoreTLS: tls === 'none',
    tls: { ca },
    connectionTimeout: CONNECT_TIMEOUT_MS,
    greetingTimeout: CONNECT_TIMEOUT_MS,
  });
}

/** The credentials as they are configured, and as AUTH LOGIN and AUTH PLAIN send them. */
function credentialForms({ auth }: Smtp): string[] {
  if (!auth) return [];
  const { user, pass } = auth;
  return [user, pass, ...[user, pass, `\0${user}\0${pass}`].map((text) => Buffer.from(text).toString('base64'))];
}

/** The error to throw for a failed send. It has no `cause`, which could quote the credentials. */
function failureOf(error: SMTPConnection.SMTPError, handedOver: boolean, redact: Redact): Error {
  const { code, command, responseCode = 0 } = error;
  const detail = redact(error.message);
  const refusedMessage = code === 'EMESSAGE' && responseCode >= 400;
  if (handedOver && !refusedMessage) return new TransportError(`The mail server may have taken the message: ${detail}`);
  // The model can mend its recipients or its text. A refused login or sender is for a person to mend.
  const isFinal = responseCode >= 500 && (refusedMessage || command === 'RCPT TO');
  const text = `Nothing was sent: ${detail}`;
  return isFinal ? new ToolRefusal(text) : new TransportError(text, { sent: false });
}
