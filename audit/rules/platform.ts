// Inside a rules file, these stand in for what the rules use of Node.js.

import type { RulesHost } from './contract.ts';

declare const host: RulesHost;

export const hash = (_algorithm: 'sha256', text: string) => host.sha256(text);

/** As much of `Buffer` as CEL's bytes need. */
export class Buffer extends Uint8Array {
  static byteLength = (text: string) => host.byteLength(text);

  static override from(text: unknown): Buffer {
    return new Buffer(Array.from(host.transcode(String(text), 'utf8', 'latin1'), (byte) => byte.charCodeAt(0)));
  }

  hexSlice() {
    return decode(this, 'hex');
  }

  base64Slice() {
    return decode(this, 'base64');
  }

  utf8Slice() {
    return decode(this, 'utf8');
  }

  override toString() {
    return decode(this, 'utf8');
  }
}

const decode = (bytes: Uint8Array, to: BufferEncoding) =>
  host.transcode(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''), 'latin1', to);

export class TextEncoder {
  encode = (text: string) => new Uint8Array(Buffer.from(text));
}

export class TextDecoder {
  decode = (bytes: Uint8Array) => decode(bytes, 'utf8');
}

// CEL reads a time in another zone by formatting it there, and parsing that.
if (typeof Intl === 'undefined') {
  Date.prototype.toLocaleString = function (
    this: Date,
    _?: unknown,
    { timeZone = 'UTC' }: Intl.DateTimeFormatOptions = {},
  ) {
    return host.wallClock(this.getTime(), timeZone);
  };
}

/** An empty stand-in: the rules never hold a `Response`. */
export class Response {}

export const URL = { parse: (text: string) => JSON.parse(host.parseUrl(text) ?? 'null') };
