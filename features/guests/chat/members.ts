// Changes single members of a JSON object, and leaves every other byte of its text as it is.
import type { JsonObject } from '../../../values/json.ts';

type Members = Map<string, [start: number, end: number]>;

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); ; end = text.indexOf('"', end + 1)) {
    let slashes = 0;
    while (text[end - slashes - 1] === '\\') slashes++;
    if (slashes % 2 === 0) return end + 1;
  }
}

/** The range of each top-level value of a valid JSON object. Undefined if an object at any depth repeats a name. */
export function membersOf(text: string): Members | undefined {
  const members: Members = new Map();
  const open: Set<string>[] = [];
  const token = /["{}[\]:,]/g;
  let [stringStart, stringEnd, valueStart, member] = [0, 0, 0, ''];
  for (let found = token.exec(text); found; found = token.exec(text)) {
    const { 0: mark, index } = found;
    if (mark === '"') {
      stringStart = index;
      stringEnd = token.lastIndex = endOfString(text, index);
    } else if (mark === '{' || mark === '[') open.push(new Set());
    else if (mark === ':') {
      const name: string = JSON.parse(text.slice(stringStart, stringEnd));
      if (open.at(-1)?.has(name)) return undefined;
      open.at(-1)?.add(name);
      if (open.length === 1) [member, valueStart] = [name, index + 1];
    } else {
      if (open.length === 1 && valueStart > 0) members.set(member, [valueStart, index]);
      if (mark !== ',') open.pop();
    }
  }
  return members;
}

/** The object must have a member. New ones go at its end. */
export function withMembers({ text, members }: { text: string; members: Members }, changes: JsonObject): string {
  const close = text.lastIndexOf('}');
  const edits = Object.entries(changes).map(([name, value]) => {
    const [start, end] = members.get(name) ?? [close, close];
    return { start, end, json: `${members.has(name) ? '' : `,${JSON.stringify(name)}:`}${JSON.stringify(value)}` };
  });
  let edited = '';
  let from = 0;
  for (const { start, end, json } of edits.toSorted((one, other) => one.start - other.start)) {
    edited += text.slice(from, start) + json;
    from = end;
  }
  return edited + text.slice(from);
}
