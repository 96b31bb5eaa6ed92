/** AWS's event frames and request signatures, written from their specifications and not with the SDK. */
import { createHash, createHmac } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { crc32 } from 'node:zlib';

export const FRAMES = 'application/vnd.amazon.eventstream';
export const AWS_CREDENTIALS = { accessKeyId: 'AKIDMOCK', secretAccessKey: 'sk-mock-key' };

const STRING_HEADER = 7;
const AUTHORIZATION =
  /^AWS4-HMAC-SHA256 Credential=AKIDMOCK\/(\d{8}\/[\w-]+\/bedrock\/aws4_request), SignedHeaders=(\S+), Signature=(\w+)$/;

function bigEndian(value: number, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

function withChecksum(...pieces: Buffer[]): Buffer {
  const bytes = Buffer.concat(pieces);
  return Buffer.concat([bytes, bigEndian(crc32(bytes), 4)]);
}

function frame(headers: Record<string, string>, payload: object): Buffer {
  const head = Buffer.concat(
    Object.entries({ ...headers, ':content-type': 'application/json' }).flatMap(([name, value]) => [
      bigEndian(name.length, 1),
      Buffer.from(name),
      bigEndian(STRING_HEADER, 1),
      bigEndian(value.length, 2),
      Buffer.from(value),
    ]),
  );
  const body = Buffer.from(JSON.stringify(payload));
  return withChecksum(
    withChecksum(bigEndian(head.length + body.length + 16, 4), bigEndian(head.length, 4)),
    head,
    body,
  );
}

export function chunkFrames(events: object[]): Buffer {
  const headers = { ':message-type': 'event', ':event-type': 'chunk' };
  return Buffer.concat(
    events.map((event) => frame(headers, { bytes: Buffer.from(JSON.stringify(event)).toString('base64'), p: 'abc' })),
  );
}

export function exceptionFrame(type: string, payload: object): Buffer {
  return frame({ ':message-type': 'exception', ':exception-type': type }, payload);
}

export function payloadsOf(frames: Buffer): object[] {
  if (frames.length === 0) return [];
  const length = frames.readUInt32BE(0);
  const payload = frames.toString('utf8', 12 + frames.readUInt32BE(4), length - 4);
  return [JSON.parse(payload), ...payloadsOf(frames.subarray(length))];
}

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const hmac = (key: string | Buffer, text: string) => createHmac('sha256', key).update(text).digest();

/** Whether a request has a Bedrock API key, or the SigV4 signature of `AWS_CREDENTIALS`. */
export function isSigned({ url = '', headers }: IncomingMessage, body: string): boolean {
  if (headers.authorization?.startsWith('Bearer ')) return true;
  const [, scope, names, signature] = AUTHORIZATION.exec(headers.authorization ?? '') ?? [];
  if (!scope || !names) return false;
  const path = url.split('/').map(encodeURIComponent).join('/');
  const signed = names.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = ['POST', path, '', signed.join(''), names, sha256(body)].join('\n');
  const steps = [...scope.split('/'), ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical)].join('\n')];
  return steps.reduce(hmac, Buffer.from(`AWS4${AWS_CREDENTIALS.secretAccessKey}`)).toString('hex') === signature;
}
