// Lists the built rules as this version's, for later releases to recognise. `npm version` runs it.
import { readFileSync, writeFileSync } from 'node:fs';

const LIST = 'audit/rules/published.ts';
const { id } = JSON.parse(readFileSync('dist/rules.json', 'utf8'));
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const source = readFileSync(LIST, 'utf8');
if (!source.includes(id))
  writeFileSync(LIST, source.replace(/(PUBLISHED_RULES: .* = \{)/, `$1\n  '${id}': '${version}',`));
