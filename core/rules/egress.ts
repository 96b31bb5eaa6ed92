import { type JsonObject, stringsIn } from '../../values/json.ts';
import type { ToolSpec } from '../types/tool.ts';

const ADDRESS = /^[a-z0-9._+'=&-]+@([a-z0-9-]+(?:\.[a-z0-9-]+)+)$/;
const PHONE = /^\+\d{7,15}$/;
const HOST = /^(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*(:\d{1,5})?$/;

/** An entry is an address, `@domain`, a phone number, or a host, which may start with `*.` and end in a port. */
export function isAllowlistEntry(entry: string): boolean {
  return ADDRESS.test(entry) || ADDRESS.test(`x${entry}`) || PHONE.test(entry) || HOST.test(entry);
}

/** One bare mail address, in ASCII. */
export function isAddress(text: string): boolean {
  // Lower-casing turns some other characters into ASCII letters.
  return /^[ -~]+$/.test(text) && ADDRESS.test(text.toLowerCase());
}

/** Anything but a plain address, an international phone number or an HTTP URL is refused, whatever the list says. */
export function isAllowed(allow: readonly string[], recipient: string): boolean {
  const wanted = recipient.toLowerCase();
  if (PHONE.test(wanted)) return allow.includes(wanted);
  const domain = ADDRESS.exec(wanted)?.[1];
  if (domain) return isAddress(recipient) && (allow.includes(wanted) || allow.includes(`@${domain}`));
  const url = URL.parse(recipient);
  if (!url) return false;
  const { protocol, username, password, host } = url;
  if (!['http:', 'https:'].includes(protocol) || username || password) return false;
  return allow.some((entry) => (entry.startsWith('*.') ? host.endsWith(entry.slice(1)) : host === entry));
}

export function guessesRecipients({ tier, recipients }: ToolSpec): boolean {
  return tier === 'egress' && recipients === null;
}

/** An egress tool that does not name its recipient arguments is taken to reach whatever any argument mentions. */
export function recipientsOf({ tier, recipients }: ToolSpec, args: JsonObject): string[] {
  if (recipients) return recipients.flatMap((name) => stringsIn(args[name]));
  if (tier !== 'egress') return [];
  return stringsIn(args)
    .flatMap((text) => text.split(/[\s<>(),;"]+/))
    .map((word) => word.replace(/[.!?:]$/, ''))
    .filter((word) => /.@.|:\/\/./.test(word) || PHONE.test(word));
}
