// The options that say which models are called, what they may see, and what may be spent on them.

import { z } from 'zod';
import { type BudgetPolicy, type BudgetScope, budgetScope, type Caps } from '../core/types/budget.ts';
import { READABLE_KINDS } from '../models/detectors/detectors.ts';
import { DEFAULT_NER_MODEL } from '../models/detectors/ner.ts';
import { type ModelOptions, modelOptions } from '../models/options.ts';
import { synthesisOptions } from '../models/synthesis.ts';
import { transcriptionOptions } from '../models/transcription.ts';
import { privateKind } from '../privacy/schema.ts';
import { createTerms, type TermLoader, termList } from '../privacy/terms.ts';
import { capOptions } from '../resources/cap-options.ts';
import { duration } from '../values/duration.ts';
import { plainMessage } from '../values/issues.ts';

/** A list is tried in order: each model is the fallback of the one before it. */
export type ModelChoice = ModelOptions | ModelOptions[];

const MAX_FALLBACKS = 8;
const list = z.array(modelOptions).min(1, 'expected at least one model').max(MAX_FALLBACKS);

/** A zod union would report only that no form matched, not which field is wrong. */
function eitherForm<Input, Output>(formOf: (value: Input) => z.ZodType<Output>) {
  return z.custom<Input>().transform((value, context): Output => {
    const parsed = formOf(value).safeParse(value);
    for (const issue of parsed.error?.issues ?? [])
      context.addIssue({ code: 'custom', path: issue.path, message: plainMessage(issue) });
    return parsed.success ? parsed.data : z.NEVER;
  });
}

const single = modelOptions.transform((model) => [model]);
const choice = eitherForm((value: ModelChoice) => (Array.isArray(value) ? list : single));

export const modelsOptions = z
  .strictObject({
    fetch: choice,
    reason: choice.optional(),
    compaction: choice.optional(),
    eval: choice.optional(),
    judge: choice.optional(),
    vision: choice.optional(),
    transcription: transcriptionOptions.optional(),
    speech: synthesisOptions.optional(),
  })
  .transform(
    ({
      fetch,
      reason = fetch,
      compaction = fetch,
      eval: ofEvals = [],
      judge = [],
      vision = [],
      transcription,
      speech,
    }) => ({
      fetch,
      reason,
      compaction,
      eval: ofEvals,
      judge,
      vision,
      transcription: transcription ? [transcription] : [],
      speech: speech ? [speech] : [],
    }),
  );
export type Models = z.output<typeof modelsOptions>;

type TermSource = z.infer<typeof termList> | TermLoader;
const loader = z.custom<TermLoader>();
const termSource = eitherForm(
  (value: TermSource): z.ZodType<TermSource> => (typeof value === 'function' ? loader : termList),
);

/** Nothing here has a default, as a tenant's options fall back on those at the top level. */
export const privacyOptions = z
  .strictObject({
    mode: z.enum(['auto', 'proxy_required', 'native']).optional(),
    terms: z.record(privateKind, termSource).default({}),
    refreshTerms: duration.prefault('5m'),
    names: z
      .union(
        [
          z.enum(['light', 'off']),
          z.literal('ner').transform(() => ({ ner: DEFAULT_NER_MODEL })),
          z.strictObject({ ner: z.string().min(1) }),
        ],
        "expected 'light', 'ner', 'off' or { ner: model }",
      )
      .optional(),
    readable: z.array(z.enum(READABLE_KINDS)).optional(),
    redact: z.boolean().optional(),
  })
  .transform(({ terms, refreshTerms, ...rest }) => ({ ...rest, terms: createTerms(terms, refreshTerms) }))
  .prefault({});

export const budgetsOptions = z.partialRecord(budgetScope, capOptions).default({});
type BudgetsOptions = z.output<typeof budgetsOptions>;

const DEFAULT_CAPS: Record<BudgetScope, Caps> = { session: { usd: 50 }, subjectDay: {}, tenantDay: { usd: 1000 } };

/** Each level overrides the one before it, measure by measure. Null removes a cap. */
export function budgetPolicyOf(...levels: (BudgetsOptions | undefined)[]): BudgetPolicy {
  const chosen = (scope: BudgetScope): BudgetsOptions[BudgetScope] & object =>
    Object.assign({}, ...levels.map((level) => level?.[scope]));
  const capsOf = (scope: BudgetScope): Caps =>
    Object.fromEntries(Object.entries({ ...DEFAULT_CAPS[scope], ...chosen(scope) }).filter(([, cap]) => cap !== null));
  return {
    session: capsOf('session'),
    subjectDay: capsOf('subjectDay'),
    tenantDay: capsOf('tenantDay'),
    capsMoney: budgetScope.options.some((scope) => typeof chosen(scope).usd === 'number'),
  };
}
