// What is wrong with a value, in plain words.
import type { z } from 'zod';

/** How zod's own messages begin. One that a schema's author wrote is left as it is. */
const OF_ZOD = /^(Too (small|big): expected|Invalid (input(: expected|$)|option: expected|string: must|number: must))/;

const TYPES: Record<string, string> = {
  int: 'a whole number',
  boolean: 'true or false',
  record: 'an object',
  tuple: 'an array',
  null: 'null',
};
const UNITS: Record<string, string> = { string: 'character', array: 'item', set: 'item', file: 'byte' };

const typeName = (type: string) => TYPES[type] ?? `${/^[aeiou]/i.test(type) ? 'an' : 'a'} ${type}`;

function typeProblem({ expected, message }: z.core.$ZodIssueInvalidType): string {
  const received = /received (\S+)$/.exec(message)?.[1];
  if (received === 'undefined') return 'is required';
  const isTelling = received && /^[a-z]+$/.test(received) && expected !== 'int';
  return `must be ${typeName(expected)}${isTelling ? `, not ${typeName(received)}` : ''}`;
}

function sizeProblem(issue: z.core.$ZodIssueTooSmall | z.core.$ZodIssueTooBig): string {
  const isSmall = issue.code === 'too_small';
  const bound = isSmall ? issue.minimum : issue.maximum;
  const unit = UNITS[issue.origin];
  const [within, beyond] = isSmall ? ['at least', 'more than'] : ['at most', 'less than'];
  const relation = issue.exact ? 'exactly' : issue.inclusive ? within : beyond;
  if (!unit) return `must be ${relation} ${issue.origin === 'date' ? new Date(Number(bound)).toISOString() : bound}`;
  if (relation === 'at least' && bound === 1) return 'must not be empty';
  return `must have ${relation} ${bound} ${unit}${bound === 1 ? '' : 's'}`;
}

/** What follows a field's name, as in "reason: must not be empty". Another library's issue keeps its message. */
export function plainMessage(given: { message: string }): string {
  const issue = given as z.core.$ZodIssue;
  if (!OF_ZOD.test(issue.message)) return issue.message;
  switch (issue.code) {
    case 'invalid_type':
      return typeProblem(issue);
    case 'too_small':
    case 'too_big':
      return sizeProblem(issue);
    case 'invalid_value': {
      const values = issue.values.map((value) => (typeof value === 'string' ? JSON.stringify(value) : String(value)));
      return `must be ${values.length > 1 ? 'one of ' : ''}${values.join(', ')}`;
    }
    case 'invalid_format':
    case 'not_multiple_of':
      return issue.message.replace(/^Invalid \w+: /, '');
    default:
      return issue.message === 'Invalid input' ? 'is not valid' : issue.message;
  }
}
