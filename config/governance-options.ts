// The options that say what each audience, tenant and role may do.

import { z } from 'zod';
import { isAllowlistEntry } from '../core/rules/egress.ts';
import { DAY_MS } from '../core/session/ledger.ts';
import { type JudgedCheck, judgedCheck } from '../core/types/codes.ts';
import { sessionAudience } from '../core/types/identity.ts';
import { timeZone } from '../core/types/moment.ts';
import { originOf } from '../core/types/transcript.ts';
import { OIDC_ACTOR_PREFIX, permissions } from '../resources/access.ts';
import { celRule } from '../tools/options.ts';
import { duration } from '../values/duration.ts';
import type { ConfigExtension } from './extension.ts';
import { optionsAt } from './extension.ts';
import { FALLBACKS } from './fallbacks.ts';
import { budgetsOptions, modelsOptions, privacyOptions } from './model-options.ts';

export const configName = z.string().regex(/^[\w.-]{1,64}$/, 'expected up to 64 letters, digits and _ . -');

const dataPlanes = z.array(configName);

export const egressOptions = z.strictObject({
  allow: z
    .array(
      z
        .string()
        .toLowerCase()
        .refine(
          isAllowlistEntry,
          "expected 'name@example.com', '@example.com', '+15550100', 'api.example.com' or '*.example.com'",
        ),
    )
    .default([]),
  perHour: z.int().min(0).default(100),
  perDay: z.int().min(0).default(500),
});

const audienceOptions = <Evidence extends 'session_context' | 'cited' | 'strict'>(defaults: {
  evidence: [Evidence, ...Evidence[]];
  approval: 'blocking' | 'background';
  sequence: ('retrieve' | 'verify')[];
  dataPlanes: string[];
  checks?: JudgedCheck[];
}) =>
  z.strictObject({
    evidence: z.enum(defaults.evidence).default(defaults.evidence[0] as never),
    approval: z.enum(['blocking', 'background']).default(defaults.approval),
    sequence: z.array(z.enum(['retrieve', 'verify'])).default(defaults.sequence),
    dataPlanes: dataPlanes.default(defaults.dataPlanes),
    checks: z.array(judgedCheck).default(defaults.checks ?? judgedCheck.options),
    /** How long a closed session keeps its text. At least a day, or erasure would reset caps that count a day back. */
    retention: duration.refine((ms) => ms >= DAY_MS, "must be at least '1d'").prefault('7y'),
    models: modelsOptions.optional(),
  });

/** The audiences of other agents. Their task is one turn, so the turn waits for its approvals. */
const answering = audienceOptions({
  evidence: ['cited', 'strict', 'session_context'],
  approval: 'blocking',
  sequence: [],
  dataPlanes: [],
}).extend({ approval: z.literal('blocking').default('blocking') });

const languageTag = z.string().regex(/^[a-z]{2,3}(?:-[a-z\d]{2,8})*$/i);
const localized = z.union(
  [
    z.string().min(1),
    z
      .record(languageTag, z.string().min(1))
      .refine((texts) => Object.keys(texts).length > 0, 'expected at least one text'),
  ],
  "expected a text, or texts by language tag, such as { en: '…', 'pt-BR': '…' }",
);

/** The first kind of evidence listed is the audience's default. */
export const audiencesOptions = z.strictObject({
  operator: audienceOptions({
    evidence: ['session_context', 'cited', 'strict'],
    checks: ['actions'],
    approval: 'blocking',
    sequence: [],
    dataPlanes: ['public', 'customer', 'tenant'],
  }).prefault({}),
  customer: audienceOptions({
    evidence: ['cited', 'strict'],
    approval: 'background',
    sequence: [],
    dataPlanes: ['public', 'customer'],
  })
    .extend({
      fallbacks: z
        .strictObject({
          failed: localized.default(FALLBACKS.failed),
          handedOver: localized.default(FALLBACKS.handedOver),
          delayed: localized.default(FALLBACKS.delayed),
        })
        .prefault({}),
    })
    .prefault({}),
  federal: audienceOptions({
    evidence: ['strict'],
    approval: 'blocking',
    sequence: ['retrieve', 'verify'],
    dataPlanes: ['public', 'customer', 'tenant'],
  }).prefault({}),
  a2a: answering.extend({ dataPlanes: dataPlanes.default(['public']) }).prefault({}),
  partner: answering.extend({ dataPlanes: z.array(z.literal('public')).default(['public']) }).prefault({}),
});

const reviewers = z
  .record(
    z.string(),
    z.strictObject({
      role: z.enum(['reviewer', 'admin']).default('reviewer'),
      expertise: permissions.shape.expertise,
    }),
  )
  .refine(
    (all) => Object.keys(all).every((id) => id.startsWith(OIDC_ACTOR_PREFIX)),
    `expected ids such as '${OIDC_ACTOR_PREFIX}<issuer>:<sub>'. Any other actor has the rights of their keys`,
  )
  .default({})
  .transform((all) => new Map(Object.entries(all)));

/** A tenant or a role can add instructions, and can only narrow the tools and the data planes. */
const narrowing = z.strictObject({
  instructions: z.string().optional(),
  tools: z.array(z.string()).optional(),
  dataPlanes: dataPlanes.optional(),
});

export const tenantOptions = (extensions: readonly ConfigExtension[]) =>
  narrowing
    .extend({
      ...optionsAt(extensions, 'tenant'),
      roles: z.record(configName, narrowing).default({}),
      egress: egressOptions.optional(),

      /** Rules by tool, in place of each tool's own `autoApprove`. Null means that a person decides. */
      autoApprove: z.record(z.string(), celRule('approval').nullable()).default({}),
      /** What people who have no key, as they sign in with OIDC, may decide through an integration. */
      reviewers,
      timeZone: timeZone.optional(),
      shadow: z.boolean().default(false),
      models: modelsOptions.optional(),
      audiences: z.partialRecord(sessionAudience, z.strictObject({ models: modelsOptions })).default({}),
      /** True allows Bedrock and self-hosted models. A list names the providers, or `provider/model`s, instead. */
      federal: z
        .union([z.boolean(), z.array(z.string().min(1))], 'expected true, or a list of providers')
        .default(false),
      /** Nothing of the tenant's goes to any model but its own `models`. */
      sovereign: z.boolean().default(false),
      privacy: privacyOptions,
      budgets: budgetsOptions,
      limits: z.strictObject({ runningSessions: z.int().min(1).optional() }).optional(),
    })
    .superRefine(({ sovereign, models, audiences }, context) => {
      if (!sovereign) return;
      const own = [models, ...Object.values(audiences).map((each) => each.models)]
        .flatMap((set) => Object.values(set ?? {}))
        .flat();
      const shared = own.find(({ endpoint }) => endpoint === undefined);
      const message = models
        ? shared && `${originOf(shared.model)} needs the baseUrl of the tenant's own endpoint`
        : 'a sovereign tenant needs its own';
      if (message) context.addIssue({ code: 'custom', path: ['models'], message });
    });
