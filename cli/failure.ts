import { messageOf } from '../values/text.ts';
import { type Output, write } from './output.ts';
import { hanging, red } from './text.ts';

export const EXIT = { ok: 0, failed: 1, usage: 2, waiting: 3, unverified: 4, cutShort: 5, interrupted: 130 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** Its message names the cause and the fix. */
export class CliError extends Error {
  override readonly name = 'CliError';
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export function reportFailure(output: Output, error: unknown): ExitCode {
  const code = error instanceof Error && 'code' in error ? String(error.code) : 'internal';
  const message = messageOf(error).trim();
  output.result({ error: { code, message } }, null);
  write(process.stderr, [red('error: '), hanging(2, message), '\n']);
  return code === 'usage' ? EXIT.usage : EXIT.failed;
}
