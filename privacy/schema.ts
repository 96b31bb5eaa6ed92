import { z } from 'zod';

/** What a placeholder starts with, such as CUSTOMER. */
export const privateKind = z
  .string()
  .regex(/^[A-Za-z]{2,24}$/, "expected a kind of 2 to 24 letters, such as 'CUSTOMER'")
  .toUpperCase();

export const privateValue = z.object({ kind: z.string(), value: z.string() });
export type PrivateValue = z.infer<typeof privateValue>;

/** A private value, by its range in a text. */
export const place = z.object({ kind: z.string(), start: z.int(), end: z.int() });
export type Place = z.infer<typeof place>;

/** As a caller gives them. */
export const givenPrivateValues = z
  .array(z.strictObject({ kind: privateKind, value: z.string().min(1).max(20_000) }))
  .max(1000);

/** `field` is the end of a path in a JSON result, such as `price` or `customer.name`. */
export const mark = z.union([privateValue, z.object({ kind: z.string(), field: z.string() })]);
export type Mark = z.infer<typeof mark>;

const entry = z.object({
  placeholder: z.string(),
  value: z.string(),
  /** It was a JSON number or boolean, not a string. */
  typed: z.literal(true).optional(),
});
export type Entry = z.infer<typeof entry>;

// Not every reader of OpenAPI takes `prefixItems`, so the document has the positions in words.
const span = z.tuple([z.int(), z.int(), z.int(), z.string()]).meta({
  description: 'The index of a text, the start and the end of a range in it, and what stands there instead',
  prefixItems: undefined,
  items: { type: ['integer', 'string'] },
});

/** How a request's new texts are masked. A text is masked once, and stays so in later requests. */
export const masking = z.object({
  entries: z.array(entry).optional(),
  /** Text that only looks like a placeholder. It stays as it is, and no value gets its name. */
  literals: z.array(z.string()).optional(),
  /** Further values to mask wherever they occur, such as a name that a record gives in two fields. */
  watched: z.array(privateValue).optional(),
  /** In order. */
  spans: z.array(span).optional(),
});
export type Masking = z.infer<typeof masking>;

/** Why a request was not masked. */
export const bypassReason = z.enum(['provider_privacy_full', 'tenant_native', 'tenant_sovereign']);
export type BypassReason = z.infer<typeof bypassReason>;
