// From files and folders to scenarios.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { type Document, isSeq, LineCounter, parseAllDocuments, visit } from 'yaml';
import { decode } from '../../values/decode.ts';
import { BridleError } from '../../values/errors.ts';
import { describeIssues, isJsonObject } from '../../values/json.ts';
import type { Unchecked } from '../../values/table.ts';
import { messageOf } from '../../values/text.ts';
import { spacingHint } from '../../values/yaml-hint.ts';
import { readCsvScenarios } from './csv.ts';
import { type Scenario, scenario } from './schema/scenario.ts';

export const USUAL_FOLDER = 'evals';

/** YAML reads `order #1002` as `order` and a comment. */
function refuseCutText(document: Document, text: string, lineCounter: LineCounter): void {
  visit(document, {
    Scalar(_, { type, value, range }) {
      if (type !== 'PLAIN' || typeof value !== 'string' || !range) return;
      const [, lost] = /^[ \t]+(#[\w-]*\d\S*)/.exec(text.slice(range[1])) ?? [];
      if (!lost) return;
      const { line } = lineCounter.linePos(range[1]);
      throw new Error(`line ${line}: "${lost}" starts a comment. Put the text in quotes, or a space after the #`);
    },
  });
}

/** Each document is a scenario or a list of them. One that is alone in its file may take the file's name. */
function readYaml(source: string, path: string): Unchecked[] {
  const text = source.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const found = parseAllDocuments(text, { lineCounter, merge: true }).flatMap((document) => {
    const [problem] = [...document.errors, ...document.warnings];
    if (problem) throw new Error(`${problem.message.split('\n')[0]?.replace(/:$/, '')}${spacingHint(text)}`);
    refuseCutText(document, text, lineCounter);
    const nodes = isSeq(document.contents) ? document.contents.items : [document.contents];
    const values: unknown[] = [document.toJS({ maxAliasCount: 10_000 }) ?? []].flat();
    return values.map((value, index) => ({
      where: `line ${lineCounter.linePos(nodes[index]?.range[0] ?? 0).line}`,
      fields: value as object,
    }));
  });
  const [only] = found;
  if (found.length > 1 || !isJsonObject(only?.fields)) return found;
  return [{ ...only, fields: { name: basename(path, extname(path)), ...only.fields } }];
}

const READERS = new Map([
  ['.yaml', readYaml],
  ['.yml', readYaml],
  ['.csv', readCsvScenarios],
  ['.tsv', readCsvScenarios],
]);
const readerOf = (path: string) => READERS.get(extname(path).toLowerCase());

function readFile(path: string): Scenario[] {
  try {
    const read = readerOf(path);
    if (!read) throw new Error(`its name must end in one of ${[...READERS.keys()].join(', ')}`);
    const found = read(decode(readFileSync(path)), path);
    if (found.length === 0) throw new Error('it has no scenario in it');
    return found.map(({ where, fields }) => {
      const { data, error } = scenario.safeParse(fields);
      if (error) throw new Error(`${where}: ${describeIssues(error.issues)}`);
      return data;
    });
  } catch (error) {
    throw new BridleError('invalid_request', `Cannot read ${path}: ${messageOf(error)}`);
  }
}

/** As it is written. */
export function readPopulation(path: string): object {
  try {
    const [only, other] = readYaml(decode(readFileSync(path)), path);
    if (!only || other) throw new Error('it must hold exactly one population');
    return only.fields;
  } catch (error) {
    throw new BridleError('invalid_request', `Cannot read ${path}: ${messageOf(error)}`);
  }
}

/** Leaves out what editors and operating systems put beside a file. */
function filesIn(path: string): string[] {
  if (!existsSync(path)) throw new BridleError('not_found', `There is no file or folder ${resolve(path)}.`);
  if (!statSync(path).isDirectory()) return [join(path)];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names
    .filter((name) => readerOf(name) && !/(^|[\\/])(\.|~\$)/.test(name))
    .sort()
    .map((name) => join(path, name));
}

/** Without paths, those of the usual folder, if it is there. */
export function readScenarios(paths: string[]): Scenario[] {
  const given = paths.length === 0 && existsSync(USUAL_FOLDER) ? [USUAL_FOLDER] : paths;
  return [...new Set(given.flatMap(filesIn))].flatMap(readFile);
}
