import type { MemoryView, RecalledMemory } from '../../client/index.ts';
import type { MemorySource } from '../../core/types/memory.ts';
import type { MemoryVersion } from '../../resources/memory.ts';
import { dim, indented, lines, oneLine, paragraphs, type Text } from '../text.ts';
import { fields, table, timestamp } from './layout.ts';

const sourceView = ({ type, name, sessionId }: MemorySource) =>
  oneLine([type, name, sessionId && `in session ${sessionId}`].filter(Boolean).join(' '));

export function memoryTable(memories: MemoryView[]): Text {
  const rows = memories.map(({ id, space, kind, status, text }) => [
    id,
    oneLine(space ?? '-', 20),
    kind,
    status,
    oneLine(text, 70),
  ]);
  return table(['ID', 'SPACE', 'KIND', 'STATUS', 'TEXT'], rows);
}

export function recalledView(memories: RecalledMemory[]): Text {
  return paragraphs(
    ...memories.map(({ id, score, text, why }) =>
      lines(oneLine(text, 300), indented(dim(`${id}  ${score.toFixed(2)}  ${oneLine(why)}`))),
    ),
  );
}

export function memoryView(memory: MemoryView, history: MemoryVersion[] = []): Text {
  const { id, ref, space, subjectId, actorId, status, kind, text, planes = [], source, writtenAt } = memory;
  const tasks = memory.requests ?? memory.tasks ?? [];
  return paragraphs(
    fields({
      Memory: `${id} (${status})`,
      Ref: ref && oneLine(ref),
      Space: space && oneLine(space),
      Subject: subjectId && oneLine(subjectId),
      Actor: actorId && oneLine(actorId),
      Kind: `${memory.class} ${kind}`,
      Planes: oneLine(planes.join(', ')),
      Source: `${sourceView(source)}, ${timestamp(writtenAt)}`,
      Text: text,
      Tasks: tasks.length > 0 && lines(...tasks.map((task) => oneLine(task, 100))),
    }),
    ...history.map(({ endedAs, endedAt, endedBy, reason, text: earlier }) =>
      lines(
        dim(`${timestamp(endedAt)}, ${endedAs} by ${sourceView(endedBy)}`, reason && `: ${oneLine(reason)}`),
        indented(earlier),
      ),
    ),
  );
}
