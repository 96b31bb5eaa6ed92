import { z } from 'zod';
import { invalidConfig } from '../../config/extension.ts';
import { configName } from '../../config/governance-options.ts';
import { defaultAgentOf, type Settings } from '../../config/settings.ts';
import { DEFAULT_TENANT, tenantAudience } from '../../core/types/identity.ts';
import { timeZone } from '../../core/types/moment.ts';
import { newSession } from '../../resources/requests.ts';
import { duration } from '../../values/duration.ts';
import { LIMITS } from '../../values/limits.ts';
import { messageOf } from '../../values/text.ts';
import { calendarsOf } from './cron.ts';
import { overlap } from './schema.ts';

const cron = z.string().superRefine((expression, context) => {
  try {
    calendarsOf(expression);
  } catch (error) {
    context.addIssue(messageOf(error));
  }
});

const YEAR_MS = 366 * 86_400_000;
const atLeast = (seconds: number) =>
  duration.refine((ms) => ms >= seconds * 1000 && ms <= YEAR_MS, `expected from ${seconds}s to a year`);

const schedule = newSession
  .pick({ agent: true, subject: true, metadata: true, context: true, budget: true })
  .extend({
    cron: cron.optional(),
    every: atLeast(1)
      .refine((ms) => ms % 1000 === 0, 'expected whole seconds')
      .optional(),
    /** For `cron`, and for the time that the agent is told. Default: the tenant's. */
    timeZone: timeZone.optional(),
    /** What a firing does while the last run is not over. */
    overlap: overlap.default('skip'),
    /** How late a run may start. Temporal allows no less than 10 seconds. */
    catchUp: atLeast(10).prefault('1h'),
    /** A run that is not over by then is stopped. */
    timeout: atLeast(1).optional(),
    message: newSession.shape.input.unwrap(),
    tenant: z.string().default(DEFAULT_TENANT),
    audience: tenantAudience.default('operator'),
    workRole: configName.default('operator'),
  })
  .refine(({ cron, every }) => (cron === undefined) !== (every === undefined), 'give either cron or every');

/** A name is part of a URL's path, where `..` would not survive. */
export const scheduleName = z.string().regex(/^\w[\w.-]{0,63}$/, 'expected up to 64 letters, digits and _ . -');

const schedules = z.record(scheduleName, schedule).default({});

export const options = { top: { schedules } };

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** Sessions that start by the clock, by name. */
    schedules: typeof schedules;
  }
}

export interface ScheduleRef {
  tenant: string;
  name: string;
}

export type Schedule = z.output<typeof schedule> & ScheduleRef & { agent: string; timeZone: string };

/** With the defaults that depend on the rest of the config. */
export function schedulesOf(settings: Settings): Schedule[] {
  return Object.entries(settings.schedules).map(([name, given]) => ({
    ...given,
    name,
    agent: given.agent ?? defaultAgentOf(settings) ?? '',
    timeZone: properlyCased(given.timeZone ?? settings.tenants.get(given.tenant)?.timeZone ?? settings.timeZone),
  }));
}

export function findSchedule(settings: Settings, { tenant, name }: ScheduleRef): Schedule | undefined {
  return schedulesOf(settings).find((each) => each.name === name && each.tenant === tenant);
}

const zones = new Map<string, string>();

/** `Intl` takes a zone in any case, and Temporal does not. */
function properlyCased(zone: string): string {
  const known = zones.get(zone) ?? new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone;
  zones.set(zone, known);
  return known.toLowerCase() !== zone.toLowerCase() && /^[A-Z]/.test(zone) ? zone : known;
}

export function checkSchedules(settings: Settings): void {
  const counts = new Map<string, number>();
  for (const each of schedulesOf(settings)) {
    const count = (counts.get(each.tenant) ?? 0) + 1;
    counts.set(each.tenant, count);
    if (count > LIMITS.schedulesPerTenant)
      throw invalidConfig(`schedules: the tenant "${each.tenant}" has more than ${LIMITS.schedulesPerTenant}`);
    const problem = problemWith(each, settings);
    if (problem) throw invalidConfig(`schedules.${each.name}.${problem}`);
  }
}

function problemWith({ tenant, agent: name, audience, subject, timeZone }: Schedule, { tenants, agents }: Settings) {
  const agent = agents.get(name);
  const names = [...agents.keys()].join(', ');
  if (tenant !== DEFAULT_TENANT && !tenants.has(tenant)) return `tenant: there is no tenant "${tenant}"`;
  if (!agent) return name ? `agent: there is no agent "${name}". There are: ${names}` : `agent: name one of ${names}`;
  if (agent.models.fetch.length === 0) return `agent: "${name}" has no model`;
  if (!agent.serves.includes(audience)) return `audience: the agent "${name}" serves only ${agent.serves.join(', ')}`;
  if (audience === 'customer' && !subject) return 'subject: a customer session needs one';
  if (/^[+-]/.test(timeZone)) return "timeZone: expected an IANA time zone, such as 'Europe/Berlin', and not an offset";
  return undefined;
}
