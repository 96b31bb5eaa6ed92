/** To add to a YAML parser's error, which does not name white space that looks like a plain space. */
export function spacingHint(yaml: string): string {
  const index = yaml.split('\n').findIndex((line) => /^ *(\t|(-|[\w -]+:)?\u00a0)/.test(line));
  return index < 0 ? '' : `. Line ${index + 1} has a tab or a no-break space where YAML needs a plain space`;
}
