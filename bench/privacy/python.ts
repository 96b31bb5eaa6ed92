import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../privacy/finding.ts';
import { progress } from '../report.ts';

const SPACY_MODEL = 'spacy-model-en_core_web_lg';
const CACHE = join(import.meta.dirname, '.cache');

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { stdio: ['ignore', process.stderr, process.stderr] });

/** Installs it on first use. */
export function pythonWithPresidio(): string {
  const folder = join(CACHE, 'presidio');
  if (!existsSync(join(folder, '.ready'))) {
    progress(`Making ${folder}, which takes a few minutes`);
    try {
      run('micromamba', 'create', '-y', '-q', '-p', folder, '-c', 'conda-forge', 'python=3.12', 'pip', SPACY_MODEL);
      run(join(folder, 'bin/pip'), 'install', '-q', 'presidio-analyzer==2.2.366');
    } catch (error) {
      const advice = 'This step needs micromamba. Or pass --python, or leave it out with --only.';
      throw new Error(`${(error as Error).message}\n${advice}`);
    }
    writeFileSync(join(folder, '.ready'), '');
  }
  return join(folder, 'bin/python');
}

export function runPresidio(python: string, texts: string[]): { description: string; findings: Finding[][] } {
  const output = execFileSync(python, [join(import.meta.dirname, 'presidio.py')], {
    input: JSON.stringify(texts),
    maxBuffer: 2 ** 30,
    stdio: ['pipe', 'pipe', process.stderr],
  });
  return JSON.parse(output.toString());
}
