import { type AuditBundle, auditBundle, BUNDLE_FORMAT, BUNDLE_FORMAT_VERSION } from '../core/bundle.ts';
import { BridleError } from '../core/errors.ts';
import { describeIssues, isJsonObject, nestsDeeperThan } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';

const unreadable = (problem: string) => new BridleError('invalid_request', problem);

/** Twice the number of strings in a JSON text. */
function quotesIn(text: string): number {
  let quotes = 0;
  for (let index = 0; index < text.length; index++) {
    if (text[index] === '\\') index += 1;
    else if (text[index] === '"') quotes += 1;
  }
  return quotes;
}

/** Gives the file's own value, as a schema's copy could leave out what the signature must cover. Throws `BridleError`. */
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
  if (value.formatVersion !== BUNDLE_FORMAT_VERSION) {
    const version = typeof value.formatVersion === 'number' ? value.formatVersion : 'unknown';
    throw unreadable(`Its format version is ${version}, and this Bridle reads ${BUNDLE_FORMAT_VERSION}`);
  }
  if (nestsDeeperThan(16 * LIMITS.jsonDepth, value)) throw unreadable('It is damaged: it is nested too deeply');
  const { error } = auditBundle.safeParse(value);
  if (error) throw unreadable(`It is damaged: ${describeIssues(error.issues)}`);
  // A parser keeps the last of two fields with one name, and a person reads the first.
  if (quotesIn(text) !== quotesIn(JSON.stringify(value)))
    throw unreadable('It is damaged: an object has a field twice');
  return value as AuditBundle;
}
