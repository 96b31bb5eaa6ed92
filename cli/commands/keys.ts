import type { ApiKey, NewKey } from '../../client/index.ts';
import type { PositionQuery } from '../../resources/requests.ts';
import type { Output } from '../output.ts';
import type { Remote } from '../program.ts';
import { oneLine, type Text } from '../text.ts';
import { table, timestamp } from '../views/layout.ts';
import { listView } from '../views/list.ts';
import { statusView } from '../views/status.ts';

export async function list({ output, connection }: Remote, query: PositionQuery): Promise<void> {
  const page = await connection.as('admin').keys.list(query);
  output.result(page, listView(page, 'keys', keyTable));
}

export async function create({ output, connection }: Remote, actor: string, options: Omit<NewKey, 'actor'>) {
  showNewKey(output, await connection.as('admin').keys.create({ ...options, actor }), actor);
}

/** Only the key is on stdout, so that a script can capture it. */
export function showNewKey(output: Output, created: { id: string; key: string }, holder: string): void {
  output.progress(`Made ${created.id} for ${holder}. Keep the key now: it is not shown again.`);
  output.result(created, created.key);
}

export async function revoke({ output, connection }: Remote, id: string): Promise<void> {
  const key = await connection.as('admin').keys.revoke(id);
  if (key.isLastAdmin) output.progress('No admin key is left. On the server, `bridle db admin-key` makes one.');
  output.result(key, keyTable([key]));
}

function keyTable(keys: ApiKey[]): Text {
  return table(
    ['ID', 'STATUS', 'ACTOR', 'ROLE', 'WORK ROLE', 'EXPIRES', 'EXPERTISE'],
    keys.map(({ id, status, actor, role, workRole, expiresAt, expertise }) => [
      id,
      statusView(status),
      actor,
      role,
      oneLine(workRole ?? '-'),
      expiresAt ? timestamp(expiresAt) : 'never',
      oneLine(expertise.join(', ') || '-'),
    ]),
  );
}
