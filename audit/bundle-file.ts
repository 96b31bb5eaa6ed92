import { type AuditBundle, auditBundle, BUNDLE_FORMAT, BUNDLE_FORMAT_VERSION } from '../resources/bundle.ts';
import { BridleError } from '../values/errors.ts';
import { describeIssues, isJsonObject, nestsDeeperThan } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';
import { clip } from '../values/text.ts';

const unreadable = (problem: string) => new BridleError('invalid_request', problem);

/** How many strings a JSON text has, and its numbers as they are written. */
function literalsIn(text: string): { strings: number; numbers: string[] } {
  const found = { strings: 0, numbers: [] as string[] };
  const next = /"|-?\d[\d.eE+-]*/g;
  for (let match = next.exec(text); match; match = next.exec(text)) {
    if (match[0] !== '"') {
      found.numbers.push(match[0]);
      continue;
    }
    let index = next.lastIndex;
    while (text[index] !== '"') index += text[index] === '\\' ? 2 : 1;
    next.lastIndex = index + 1;
    found.strings += 1;
  }
  return found;
}

/** The same for every way to write one value, such as 0.000015 and 1.5e-05. */
function decimalOf(written: string): string {
  const [mantissa = '', exponent = '0'] = written.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.replace('-', '').split('.');
  const digits = [...(whole + fraction)];
  const [first, last] = [digits.findIndex((each) => each !== '0'), digits.findLastIndex((each) => each !== '0')];
  return first < 0 ? '0' : `${digits.slice(first, last + 1).join('')}e${Number(exponent) + whole.length - first}`;
}

function isExact(written: string): boolean {
  const read = String(Number(written));
  return read === written || decimalOf(read) === decimalOf(written);
}

/** Returns the parsed file itself, as zod's copy could drop fields that the signature covers. Throws `BridleError`. */
export function parseBundle(text: string): AuditBundle {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw unreadable('It is not JSON, or it is cut off');
  }
  if (!isJsonObject(value) || value.format !== BUNDLE_FORMAT) {
    throw unreadable('It is not an audit bundle. `bridle export` writes one');
  }
  if (!auditBundle.shape.formatVersion.safeParse(value.formatVersion).success) {
    const version = typeof value.formatVersion === 'number' ? value.formatVersion : 'unknown';
    throw unreadable(`Its format version is ${version}, and this Bridle reads up to ${BUNDLE_FORMAT_VERSION}`);
  }
  if (nestsDeeperThan(16 * LIMITS.jsonDepth, value)) throw unreadable('It is damaged: it is nested too deeply');
  const { error } = auditBundle.safeParse(value);
  if (error) throw unreadable(`It is damaged: ${describeIssues(error.issues)}`);
  const { strings, numbers } = literalsIn(text);
  // A parser keeps the last of two fields with one name, and a person reads the first.
  if (strings !== literalsIn(JSON.stringify(value)).strings)
    throw unreadable('It is damaged: an object has a field twice');
  // A signature covers a number as it is parsed: 1e999 as null, and a long one rounded.
  const inexact = numbers.find((number) => !isExact(number));
  if (inexact) throw unreadable(`It is damaged: no export writes the number ${clip(inexact, 40)}`);
  return value as AuditBundle;
}
