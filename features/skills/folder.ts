// Reads bundles from folders that follow the Agent Skills convention. Nothing in them is ever run.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { decode } from '../../values/decode.ts';
import { BridleError } from '../../values/errors.ts';
import { describeIssues } from '../../values/json.ts';
import { clip, messageOf } from '../../values/text.ts';
import { readScenarios } from '../evals/files.ts';
import { SKILL_LIMITS, type SkillBundle, skillBundle, skillFields, skillName } from './bundle.ts';
import { MAIN_FILE } from './compose.ts';
import { parseYamlMap, splitSkillFile } from './front-matter.ts';

/** What the convention has no field for. Kept apart, so that SKILL.md stays valid for other agents. */
const SETTINGS_FILE = 'bridle.yaml';
const SCENARIOS = 'scenarios';

const settings = skillFields.omit({ description: true, prompt: true, files: true, scenarios: true }).partial();

/** In front matter these would be passed over, and the agent would run without them. */
const RESTRICTIONS = ['guardrails', 'budgets', 'threshold', 'appliesTo'];
const INFORMATIVE = ['name', 'description', 'license', 'compatibility', 'metadata', 'version', 'author'];

export interface ReadSkill {
  bundle: SkillBundle;
  /** What the folder has that the bundle leaves out. */
  notes: string[];
}

function within<Result>(path: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw error instanceof BridleError ? error : new BridleError('invalid_request', `${path}: ${messageOf(error)}`);
  }
}

function isText(bytes: Buffer): boolean {
  try {
    decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** Line ends are made alike, so that a checkout on Windows gives the same digest. */
const readAs = <Result>(path: string, read: (text: string) => Result) =>
  within(path, () => read(decode(readFileSync(path)).replace(/\r\n?/g, '\n')));

const entriesOf = (folder: string) =>
  readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules' && name !== '__MACOSX')
    .sort((one, other) => (one.name < other.name ? -1 : 1));

const mainFileOf = (folder: string) => entriesOf(folder).find(({ name }) => name.toLowerCase() === 'skill.md')?.name;

/** Links are not followed, as one could put any file of this machine before a model. */
function* filesIn(root: string, notes: string[], skip: string[], prefix = ''): Generator<[string, string]> {
  for (const entry of entriesOf(join(root, prefix))) {
    const path = prefix + entry.name;
    const full = join(root, path);
    if (skip.includes(path)) continue;
    if (path === 'scripts') notes.push('scripts/ is left out: Bridle runs no script');
    else if (entry.isDirectory()) yield* filesIn(root, notes, skip, `${path}/`);
    else if (!entry.isFile()) notes.push(`${path} is left out: it is a link, or no ordinary file`);
    else if (statSync(full).size > SKILL_LIMITS.fileChars) notes.push(`${path} is left out: it is over 200 kB`);
    else if (/\.(md|txt)$/i.test(path) || isText(readFileSync(full))) yield [path, readAs(full, (text) => text)];
    else notes.push(`${path} is left out: it is not UTF-8 text`);
  }
}

function readSettings(folder: string) {
  const misnamed = entriesOf(folder).find(({ name }) => /^bridle\.(ya?ml|json)/i.test(name) && name !== SETTINGS_FILE);
  if (misnamed) throw new Error(`rename ${misnamed.name} to ${SETTINGS_FILE}`);
  const path = join(folder, SETTINGS_FILE);
  if (!existsSync(path)) return { load: 'on_demand' };
  return readAs(path, (text) => {
    const given = parseYamlMap(text);
    if (Object.keys(given).length === 0) throw new Error('it sets nothing; delete it, or write "load: always"');
    const { error } = settings.safeParse(given);
    if (error) throw new Error(describeIssues(error.issues));
    return given;
  });
}

function scenariosIn(folder: string, notes: string[]) {
  if (!existsSync(folder)) return [];
  const scenarios = readScenarios([folder]);
  if (scenarios.length === 0) notes.push(`${SCENARIOS}/ has no YAML or CSV file, so nothing tests this bundle`);
  return scenarios;
}

export function readSkillFolder(folder: string): ReadSkill {
  return within(folder, () => {
    const main = mainFileOf(folder);
    if (!main) throw new Error(`there is no ${MAIN_FILE} in it`);
    const { fields, body } = readAs(join(folder, main), splitSkillFile);
    const misplaced = RESTRICTIONS.find((key) => key in fields);
    if (misplaced) throw new Error(`${misplaced}: move it from ${main} to ${SETTINGS_FILE}`);
    const unused = Object.keys(fields).filter((key) => !INFORMATIVE.includes(key));
    const notes = unused.map((key) => `${key} in ${main} has no effect here`);
    const given = readSettings(folder);
    const scenarios = scenariosIn(join(folder, SCENARIOS), notes);
    if ('threshold' in given && given.threshold !== 0 && scenarios.length === 0)
      throw new Error(`threshold: there is nothing to score. Put YAML or CSV scenarios in ${SCENARIOS}/, or delete it`);
    const { data: bundle, error } = skillBundle.safeParse({
      name: [fields.name, basename(resolve(folder))].find((name) => skillName.safeParse(name).success) ?? fields.name,
      description: typeof fields.description === 'string' ? clip(fields.description, 1024) : fields.description,
      prompt: body,
      ...given,
      files: Object.fromEntries(filesIn(folder, notes, [main, SETTINGS_FILE, SCENARIOS])),
      scenarios,
    });
    if (error) throw new Error(describeIssues(error.issues));
    return { bundle, notes };
  });
}

/** `folder` is one skill, or has one in each folder directly under it. */
export function readSkills(folder: string): ReadSkill[] {
  return within(folder, () => {
    if (!existsSync(folder)) throw new Error('there is no such folder');
    if (!statSync(folder).isDirectory()) throw new Error(`expected the folder that has a ${MAIN_FILE}`);
    if (mainFileOf(folder)) return [readSkillFolder(folder)];
    const folders = entriesOf(folder).map(({ name }) => join(folder, name));
    const skills = folders.filter((path) => statSync(path).isDirectory()).map(readSkillFolder);
    const names = skills.map(({ bundle }) => bundle.name);
    const twice = names.find((name, index) => names.indexOf(name) !== index);
    if (twice) throw new Error(`two skills are named ${twice}`);
    return skills;
  });
}
