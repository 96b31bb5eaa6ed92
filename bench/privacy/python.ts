import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Finding } from '../../core/privacy/finding.ts';
import { progress } from '../report.ts';

export const NER_MODEL = 'dslim/bert-base-NER';
const CACHE = join(import.meta.dirname, '.cache');

const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { stdio: ['ignore', process.stderr, process.stderr] });

/** A folder that `fill` makes on first use. `flag` is the way to do without it. */
function cached(name: string, flag: string, fill: (folder: string) => void): string {
  const folder = join(CACHE, name);
  if (existsSync(join(folder, '.ready'))) return folder;
  progress(`Making ${folder}, which takes a few minutes`);
  try {
    fill(folder);
  } catch (error) {
    throw new Error(
      `${(error as Error).message}\nThis step needs micromamba. Or pass ${flag}, or leave it out with --only.`,
    );
  }
  writeFileSync(join(folder, '.ready'), '');
  return folder;
}

function makeEnvironment(folder: string, fromConda: string, fromPip: string): void {
  run('micromamba', 'create', '-y', '-q', '-p', folder, '-c', 'conda-forge', 'python=3.12', 'pip', fromConda);
  run(join(folder, 'bin/pip'), 'install', '-q', fromPip);
}

export function pythonWithPresidio(): string {
  const fill = (folder: string) => makeEnvironment(folder, 'spacy-model-en_core_web_lg', 'presidio-analyzer==2.2.366');
  return join(cached('presidio', '--python', fill), 'bin/python');
}

/** The publisher's own weights, exported to ONNX and laid out as Transformers.js expects. */
export function exportedNerModel(): string {
  return cached('bert-base-NER', '--ner', (folder) => {
    const tools = cached('optimum', '--ner', (to) =>
      makeEnvironment(to, 'pytorch-cpu', 'optimum-onnx[onnxruntime]==0.1.0'),
    );
    run(
      join(tools, 'bin/optimum-cli'),
      'export',
      'onnx',
      '--model',
      NER_MODEL,
      '--task',
      'token-classification',
      folder,
    );
    mkdirSync(join(folder, 'onnx'), { recursive: true });
    renameSync(join(folder, 'model.onnx'), join(folder, 'onnx/model.onnx'));
  });
}

export function runPresidio(python: string, texts: string[]): { description: string; findings: Finding[][] } {
  const output = execFileSync(python, [join(import.meta.dirname, 'presidio.py')], {
    input: JSON.stringify(texts),
    maxBuffer: 2 ** 30,
    stdio: ['pipe', 'pipe', process.stderr],
  });
  return JSON.parse(output.toString());
}
