import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { RulesFile } from '../../store/rules.ts';

let own: RulesFile | undefined;

/** The rules that this process runs. */
export function ownRules(): RulesFile {
  own ??= JSON.parse(readFileSync(createRequire(import.meta.url).resolve('#rules'), 'utf8')) as RulesFile;
  return own;
}
