// SKILL.md, as https://agentskills.io/specification has it and as other agents' skills really write it.
import { parseDocument } from 'yaml';
import { isJsonObject, type JsonObject } from '../../values/json.ts';
import { spacingHint } from '../../values/yaml-hint.ts';

const FRONT_MATTER = /^\s*---[ \t]*\n([\s\S]*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|$)/;

/** `description: Use when: …` is not YAML, yet it is common, and the agents that it was written for accept it. */
const PLAIN_WITH_COLON = /^(description|argument-hint|compatibility):[ \t]+(?!["'|>])(.*(?::\s|\] \[).*)$/gm;

export function parseYamlMap(text: string): JsonObject {
  const document = parseDocument(text);
  const [problem] = document.errors;
  if (problem) throw new Error(problem.message + spacingHint(text));
  const value = document.toJS() ?? {};
  if (!isJsonObject(value)) throw new Error(`expected lines of the form "key: value"${spacingHint(text)}`);
  return value;
}

export function splitSkillFile(text: string): { fields: JsonObject; body: string } {
  const match = FRONT_MATTER.exec(text);
  if (!match) throw new Error('it must start with a name and a description, between two lines of "---"');
  // The line feed stands for the opening line, so that an error gives the file's own line number.
  const yaml = `\n${match[1] ?? ''}`;
  const quoted = () => yaml.replace(PLAIN_WITH_COLON, (_, key, value) => `${key}: ${JSON.stringify(value.trim())}`);
  const fields = parseYamlMap(parseDocument(yaml).errors.length > 0 ? quoted() : yaml);
  return { fields, body: text.slice(match[0].length) };
}
