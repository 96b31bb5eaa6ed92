/** Log lines hold ids and codes, never what a person, a model or a tool wrote. */
export interface Logger {
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

/** What is safe to log of an error. Its message is left out, because it may quote tenant text. */
export function errorFields(error: unknown): { error: string; code?: string; at?: string } {
  if (!(error instanceof Error)) return { error: typeof error };
  const code = 'code' in error ? String(error.code) : undefined;
  const frames = error.stack
    ?.split(error.message)
    .at(-1)
    ?.match(/^ {4}at .+/gm);
  return { error: error.name, code, at: frames?.slice(0, 4).join('').trim() };
}
