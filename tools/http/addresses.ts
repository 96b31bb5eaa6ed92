import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { ToolRefusal, TransportError } from '../../core/types/tool.ts';
import { messageOf } from '../../values/text.ts';
import type { HttpSettings } from './options.ts';

/** The rest of IPv6 is unassigned or special, and holds the old `::a.b.c.d` form. */
const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');

/** An IPv4-mapped address is judged as its IPv4 address. Other forms that embed one are never public. */
export function isPublicAddress(address: string): boolean {
  if (!isIP(address) || !ipaddr.isValid(address)) return false;
  // The library would read `::a.b.c.d` as a mapped address.
  if (/^::[\d.]+$/.test(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_UNICAST));
}

/** Resolves the URL's host once. Connect only to these addresses: a second look-up could answer differently. */
export async function checkedAddresses({ hosts, resolve }: HttpSettings, { host, hostname }: URL): Promise<string[]> {
  const name = hostname.replace(/^\[|\]$/g, '');
  let addresses: string[];
  try {
    addresses = isIP(name) ? [name] : await resolve(name);
    if (addresses.length === 0) throw new Error('it has no address');
  } catch (error) {
    throw new TransportError(`Could not resolve ${name}: ${messageOf(error)}`, { sent: false });
  }
  if (hosts.get(host)?.internal || addresses.every(isPublicAddress)) return addresses;
  throw new ToolRefusal(`${host} has an address that is not public, and the config does not name it as internal.`);
}
