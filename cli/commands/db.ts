import { rebuildOffline } from '../../workers/rebuild.ts';
import type { Output } from '../output.ts';
import { table } from '../views/layout.ts';

export async function rebuild(output: Output): Promise<void> {
  const rows = await rebuildOffline(process.env);
  const cells = Object.entries(rows).map(([name, count]) => [name, count.toLocaleString('en-US')]);
  output.result({ rows }, table(['REBUILT', 'ROWS'], cells));
}
