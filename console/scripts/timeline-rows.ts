import type { RowReader } from '../sessions/rows.ts';

/** The start of the code, from the start of the JSON of its call's arguments. */
const codeIn = (excerpt: string) =>
  excerpt
    .replace(/^\{"code":\s*"|"\}$/g, '')
    .replace(/\\(.)/g, (_, escaped) => ('nrt'.includes(escaped) ? ' ' : escaped))
    .trim();

export const readRow: RowReader = (mark, { begun, parents, join }) => {
  if (mark.type === 'agent.script_advanced' || mark.type === 'agent.script_ended') {
    const script = join(mark, mark.codes.callId, 'tool', 'run_script');
    script.detail = codeIn(script.marks[0]?.excerpt ?? '');
    begun.set(`wave ${mark.seq}`, script);
    return true;
  }
  // A script's call has the `seq` of the event that made it in its id.
  const { callId, proposalId }: Record<string, unknown> = mark.codes;
  const script = begun.get(`wave ${`${callId}`.split('_')[1]}`);
  for (const id of [callId, proposalId]) if (script && id) parents.set(id, script);
  return false;
};
