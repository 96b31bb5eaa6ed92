import { hash } from 'node:crypto';
import type { RulesHost } from './contract.ts';

export const HOST: RulesHost = {
  sha256: (text) => hash('sha256', text),
  byteLength: (text) => Buffer.byteLength(text),
  parseUrl(text) {
    const url = URL.parse(text);
    if (!url) return null;
    const { href, protocol, username, password, host, hostname, port, pathname, search } = url;
    return JSON.stringify({ href, protocol, username, password, host, hostname, port, pathname, search });
  },
  transcode: (text, from, to) => Buffer.from(text, from).toString(to),
  wallClock: (epochMs, timeZone) => new Date(new Date(epochMs).toLocaleString('en-US', { timeZone })).toISOString(),
};
