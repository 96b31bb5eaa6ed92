/** Log lines hold ids and codes, never what a person, a model or a tool wrote. */
export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export const SILENT: Logger = { info() {}, warn() {}, error() {} };

export function withFields(logger: Logger, shared: object): Logger {
  return {
    info: (fields, message) => logger.info({ ...shared, ...fields }, message),
    warn: (fields, message) => logger.warn({ ...shared, ...fields }, message),
    error: (fields, message) => logger.error({ ...shared, ...fields }, message),
  };
}

const CLASS_NAME = /^[A-Z]\w{0,63}$/;
/** Matches `ECONNRESET`, `not_found`, a SQLSTATE or a number. Other codes may be tenant text, and are not logged. */
const CODE = /^([A-Z][A-Z\d_]{0,63}|[a-z][a-z_]{0,63}|[\dA-Z]{5}|-?\d{1,5})$/;
const FRAME = /^ {4}at [^\n]+:\d+:\d+\)?$/gm;

/** What is safe to log of an error. Its message is left out, because it may quote tenant text. */
export function errorFields(error: unknown): { error: string; code?: string; at?: string } {
  if (!(error instanceof Error)) return { error: typeof error };
  const name = CLASS_NAME.test(error.name) ? error.name : 'Error';
  // `fetch` tells only in its cause why it failed.
  return { error: name, code: codeOf(error) ?? codeOf(error.cause), at: framesOf(error) };
}

function codeOf(error: unknown): string | undefined {
  const code = error instanceof Error && 'code' in error ? String(error.code ?? '') : '';
  return CODE.test(code) ? code : undefined;
}

/**
 * The top frames of the stack. The message may have lines that look like frames, so only what follows it is read. If
 * the stack does not hold the message, no frames are given.
 */
function framesOf({ stack, message }: Error): string | undefined {
  const start = typeof stack === 'string' ? stack.indexOf(message) : -1;
  if (start < 0) return undefined;
  const frames = stack?.slice(start + String(message).length).match(FRAME);
  return frames?.slice(0, 4).join('').trim();
}
