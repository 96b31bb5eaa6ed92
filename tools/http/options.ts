import { lookup } from 'node:dns/promises';
import { z } from 'zod';
import { credentialName } from '../../core/types/identity.ts';
import { member } from '../toolkit.ts';

/** Gives every IP address of a name. */
export type Resolve = (hostname: string) => Promise<string[]>;

const systemResolve: Resolve = async (hostname) =>
  (await lookup(hostname, { all: true })).map(({ address }) => address);

const headers = z
  .record(
    z.string().regex(/^[\w-]+$/, 'is not the name of a header'),
    z.string().regex(/^[ -~]+$/, 'expected one line of ASCII'),
  )
  .default({});

const host = z.strictObject({ internal: z.boolean().default(false), headers, secretHeaders: headers });

const EXPECTED_HOST =
  "expected a host in lower case, such as 'api.example.com' or 'wiki.example.com:8443', without port 80 or 443";
const isHost = (name: string) =>
  !name.includes('*') && ['http', 'https'].every((scheme) => URL.parse(`${scheme}://${name}`)?.host === name);

const fields = z.strictObject({
  hosts: z
    .record(z.string().refine(isHost, EXPECTED_HOST), host)
    .default({})
    .transform((hosts) => new Map(Object.entries(hosts))),
  /** The user's credential to send as a bearer token, to the hosts in `hosts` and no others. */
  credential: credentialName.optional(),
  maxBytes: z.int().min(1).max(2_000_000).default(1_000_000),
  resolve: z
    .custom<Resolve>((value) => typeof value === 'function', 'expected a function')
    .default(() => systemResolve),
  get: member,
  request: member,
});

export const httpOptions = fields.superRefine(
  ({ credential, hosts }, context) => {
    if (!credential) return;
    const refuse = (message: string) => context.addIssue({ code: 'custom', path: ['credential'], message });
    if (hosts.size === 0) refuse('is sent only to the hosts in hosts, so name one there');
    for (const [name, { headers, secretHeaders }] of hosts) {
      if (Object.keys({ ...headers, ...secretHeaders }).some((header) => /^authorization$/i.test(header)))
        refuse(`${name} has an authorization header of its own`);
    }
  },
  { when: ({ issues }) => issues.length === 0 },
);

export type HttpSettings = z.output<typeof httpOptions>;
