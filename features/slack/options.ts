import { z } from 'zod';
import { invalidConfig } from '../../config/extension.ts';
import type { Settings } from '../../config/settings.ts';
import { DEFAULT_TENANT } from '../../core/types/tenant.ts';
import { fromEnvironment } from '../../values/from-environment.ts';
import { isSecureUrl } from '../../values/secure-url.ts';

const token = (prefix: string, what: string) => {
  const expected = `expected ${what}, which starts with ${prefix}`;
  return fromEnvironment(z.string(expected).regex(new RegExp(`^${prefix}[!-~]+$`), expected));
};

const MEMBER = /^[UW][A-Z\d]+$/;

const workspace = z.strictObject({
  botToken: token('xoxb-', "the app's bot token"),
  appToken: token('xapp-', 'an app-level token'),
  channel: z.string().regex(/^[CG][A-Z\d]+$/, "expected a channel's id such as 'C0123ABCD', and not its name"),
  /** The actor that each member of Slack is. Nobody else can decide. */
  people: z
    .record(z.string(), z.string().min(1))
    .refine((all) => Object.keys(all).every((id) => MEMBER.test(id)), "expected member ids such as 'U0123ABCD' as keys")
    .transform((all) => new Map(Object.entries(all))),
  /** The members and user groups that an escalation mentions. */
  escalateTo: z
    .array(z.string().regex(/^[UWS][A-Z\d]+$/, "expected the id of a member or a user group, such as 'S0123ABCD'"))
    .default([]),
  /** Sends private values to Slack as they are. */
  showPrivate: z.boolean().default(false),
  apiUrl: z
    .string()
    .refine(isSecureUrl, 'expected an https: URL, or http: on loopback')
    .default('https://slack.com/api/'),
});
export type Workspace = z.output<typeof workspace>;

const slack = workspace.optional();

export const options = { top: { slack }, tenant: { slack } };

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** The channel in which the default tenant's proposals are decided. */
    slack: typeof slack;
  }
  interface TenantOptions {
    slack: typeof slack;
  }
}

/** By tenant. */
export function workspacesOf({ slack: topLevel, tenants }: Settings): Map<string, Workspace> {
  const all = new Map([...tenants].flatMap(([tenant, { slack }]) => (slack ? [[tenant, slack] as const] : [])));
  if (topLevel && all.has(DEFAULT_TENANT))
    throw invalidConfig(`tenants.${DEFAULT_TENANT}.slack: the top level already sets this`);
  return topLevel ? all.set(DEFAULT_TENANT, topLevel) : all;
}
