import { type Change, diffLines, diffWordsWithSpace } from 'diff';
import { useMemo, useState } from 'react';
import { visible } from './format.ts';

const CONTEXT_LINES = 3;
const LIMITS = { maxEditLength: 2000 };

/** Runs of lines that are the same, or that differ, each with the words of both sides. */
function blocksOf(before: string, after: string): Change[][] {
  const replaced = (old: string, next: string): Change[] => [
    { value: old, removed: true, added: false, count: 1 },
    { value: next, removed: false, added: true, count: 1 },
  ];
  const lines = diffLines(before, after, LIMITS) ?? replaced(before, after);
  return lines.flatMap((run, index) => {
    const next = lines[index + 1];
    if (run.added && lines[index - 1]?.removed) return [];
    if (!run.removed || !next?.added) return [[run]];
    return [diffWordsWithSpace(run.value, next.value, LIMITS) ?? replaced(run.value, next.value)];
  });
}

function Side({ changes, side }: { changes: Change[]; side: 'removed' | 'added' }) {
  const Mark = side === 'removed' ? 'del' : 'ins';
  const own = changes.filter((change) => change[side] || !(change.added || change.removed));
  const differs = own.length > 0 && changes.some(({ added, removed }) => added || removed);
  return (
    <td className={differs ? side : undefined}>
      {own.map((change, place) =>
        // biome-ignore lint/suspicious/noArrayIndexKey: a run has only its place
        change[side] ? <Mark key={place}>{visible(change.value)}</Mark> : visible(change.value),
      )}
    </td>
  );
}

function Pair({ changes }: { changes: Change[] }) {
  return (
    <tr>
      <Side changes={changes} side="removed" />
      <Side changes={changes} side="added" />
    </tr>
  );
}

/** The middle of a long run of unchanged lines is folded away. */
function Block({ changes }: { changes: Change[] }) {
  const [unfolded, setUnfolded] = useState(false);
  const [run] = changes;
  const lines = run && changes.length === 1 && !run.added && !run.removed ? run.value.trimEnd().split('\n') : [];
  const folded = lines.length - 2 * CONTEXT_LINES;
  if (!run || unfolded || folded < CONTEXT_LINES) return <Pair changes={changes} />;
  return (
    <>
      <Pair changes={[{ ...run, value: lines.slice(0, CONTEXT_LINES).join('\n') }]} />
      <tr>
        <td colSpan={2} className="fold">
          <button type="button" onClick={() => setUnfolded(true)}>
            Show {folded} unchanged lines
          </button>
        </td>
      </tr>
      <Pair changes={[{ ...run, value: lines.slice(-CONTEXT_LINES).join('\n') }]} />
    </>
  );
}

export function Diff({ before, after, names }: { before: string; after: string; names: [string, string] }) {
  const blocks = useMemo(() => blocksOf(before, after), [before, after]);
  return (
    <table className="diff">
      <thead>
        <tr>
          <th>{names[0]}</th>
          <th>{names[1]}</th>
        </tr>
      </thead>
      <tbody>
        {blocks.map((changes, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a block has only its place
          <Block key={place} changes={changes} />
        ))}
      </tbody>
    </table>
  );
}
