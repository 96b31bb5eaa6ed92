import type { KillSwitch } from '../../client/index.ts';
import type { Remote } from '../program.ts';
import { green, oneLine, red, type Text } from '../text.ts';
import { table, timestamp } from '../views/layout.ts';
import { listView } from '../views/list.ts';

export async function list({ output, connection }: Remote): Promise<void> {
  const page = await connection.as('operator').switches.list();
  output.result(page, listView(page, 'switches have been set, so everything is on', switchTable));
}

export function set(position: 'off' | 'on') {
  return async ({ output, connection }: Remote, target: string, { reason }: { reason?: string }): Promise<void> => {
    const changed = await connection.as('admin').switches.set({ target, off: position === 'off', reason });
    output.result(changed, switchTable([changed]));
  };
}

function switchTable(switches: KillSwitch[]): Text {
  return table(
    ['TARGET', 'STATE', 'BY', 'SINCE', 'REASON'],
    switches.map(({ target, off, actor, at, reason }) => [
      oneLine(target),
      off ? red('off') : green('on'),
      oneLine(actor),
      timestamp(at),
      oneLine(reason ?? '-'),
    ]),
  );
}
