// The tests in this folder run other makers' programs, which are too slow and heavy for every run of the suite.
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Whether a file's tests are to run: only with BRIDLE_OUTSIDE_TESTS=on, and if the program is at `path`.
 * With `required`, its absence is an error. `install` says how to get it.
 */
export function canRun(program: string, path: string, install: string): boolean {
  const mode = process.env.BRIDLE_OUTSIDE_TESTS;
  const isThere = existsSync(path);
  if (isThere && (mode === 'on' || mode === 'required')) return true;
  const how = isThere ? 'Set BRIDLE_OUTSIDE_TESTS=on' : `Run \`${install}\`, and set BRIDLE_OUTSIDE_TESTS=on`;
  if (mode === 'required') throw new Error(`${program} is not installed. Run \`${install}\`.`);
  process.stderr.write(`The tests with ${program} are skipped. ${how}.\n`);
  return false;
}

/** A file of one of the packages in this folder's package.json. */
export const installed = (path: string) => join(import.meta.dirname, 'node_modules', path);

export const hasPackage = (name: string) =>
  canRun(name, installed(name), 'npm ci --ignore-scripts --prefix test/outside');
