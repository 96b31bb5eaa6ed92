import type { GuestSetup } from '../contract.ts';

const headingOf = (field: string) =>
  field
    .replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`)
    .replace(/[\s_-]+/g, ' ')
    .replace(/^./, (first) => first.toUpperCase());

/** The text of `SOUL.md`: the persona's `name`, or else the agent's, and a section for each other field. */
export function soulOf({ agent, persona }: Pick<GuestSetup, 'agent' | 'persona'>): string {
  const { name = agent, ...fields } = persona;
  const sections = Object.entries(fields)
    .filter(([, text]) => text.trim())
    // A stored manifest does not keep the order in which they were written.
    .toSorted(([one], [other]) => (one < other ? -1 : 1))
    .map(([field, text]) => `## ${headingOf(field)}\n\n${text.trim()}`);
  return `${[`# ${name}`, ...sections].join('\n\n')}\n`;
}
