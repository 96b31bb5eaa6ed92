import { resolve } from 'node:path';
import { z } from 'zod';
import { configName } from '../../config/governance-options.ts';
import { jsonSchemaOf } from '../../values/json.ts';
import { messageOf } from '../../values/text.ts';

export const ocrOptions = z
  .strictObject({
    languages: z
      .array(z.string().regex(/^[a-z]{3}(_[a-z]+)*$/, "expected a code of Tesseract's, such as 'eng' or 'chi_sim'"))
      .min(1)
      .default(['eng']),
    /** Holds `<language>.traineddata`. Without it, the one language comes from the package `@tesseract.js-data/<language>`. */
    folder: z
      .string()
      .min(1)
      .transform((folder) => resolve(folder))
      .optional(),
  })
  .refine(({ languages, folder }) => folder || languages.length === 1, {
    path: ['folder'],
    error: 'several languages need one',
  });

export type OcrSettings = z.output<typeof ocrOptions>;

const outputSchema = z.instanceof(z.ZodType, { error: 'expected a zod 4 schema' }).transform((schema, context) => {
  try {
    return { schema, jsonSchema: jsonSchemaOf(schema) };
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
    return z.NEVER;
  }
});

const inputs = z
  .strictObject({
    ocr: ocrOptions.prefault({}),
    extract: z
      .record(configName, outputSchema)
      .default({})
      .transform((all) => new Map(Object.entries(all))),
  })
  .prefault({});

export const options = { top: { inputs } };

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** The languages of scans, and by name the schemas that an attached document can be extracted into. */
    inputs: typeof inputs;
  }
}

declare module '../../activities/agents.ts' {
  interface AgentSettings {
    ocr?: OcrSettings;
  }
}
