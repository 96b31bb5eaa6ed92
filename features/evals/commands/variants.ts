// What `--with`, `--against` and `--baseline` say.
import { existsSync, readFileSync } from 'node:fs';
import { CliError } from '../../../cli/failure.ts';
import { decode } from '../../../values/decode.ts';
import { messageOf } from '../../../values/text.ts';
import { evalRun, type NewEval, type VariantOptions } from '../schema/runs.ts';

const AS_CONFIGURED = 'config';

function textOf(path: string): string {
  try {
    return decode(readFileSync(path));
  } catch (error) {
    throw new CliError('invalid_request', `Cannot read ${path}: ${messageOf(error)}`);
  }
}

const namesIn = (value: string) => (value === 'none' ? [] : value.split(',').map((name) => name.trim()));

const SETTINGS = new Map<string, (value: string) => VariantOptions | undefined>([
  ['model', (model) => ({ model })],
  ['instructions', (path) => ({ instructions: textOf(path).trim() })],
  ['memory', (value) => (value === 'on' || value === 'off' ? { memory: value === 'on' } : undefined)],
  ['skills', (value) => ({ skills: namesIn(value) })],
  ['tools', (value) => ({ tools: namesIn(value) })],
]);

const FORMS = `model=NAME, instructions=FILE, memory=on|off, tools=A,B, skills=NAME@VERSION, or ${AS_CONFIGURED}`;

export function variantOf(option: string, settings: string[] = [AS_CONFIGURED]): VariantOptions {
  const changes = settings.map((setting) => {
    const [, key = '', value = ''] = /^(\w+)=(.+)$/s.exec(setting) ?? [];
    const change = setting === AS_CONFIGURED ? {} : SETTINGS.get(key)?.(value);
    if (change) return change;
    throw new CliError('usage', `${option}: "${setting}" is none of ${FORMS}.`);
  });
  return Object.assign({ name: settings.join(' ').slice(0, 200) }, ...changes);
}

/** A file that `--out` wrote, or else the id of a stored run. */
export function baselineOf(given: string): NewEval['baseline'] {
  if (/^\w+$/.test(given) && !existsSync(given)) return given;
  const text = textOf(given);
  try {
    return evalRun.pick({ id: true, tallies: true }).parse(JSON.parse(text));
  } catch {
    throw new CliError('invalid_request', `--baseline: ${given} is not a run that --out wrote.`);
  }
}
