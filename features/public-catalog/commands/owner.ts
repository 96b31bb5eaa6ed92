import { showNewKey } from '../../../cli/commands/keys.ts';
import type { Output } from '../../../cli/output.ts';
import { oneLine, type Text } from '../../../cli/text.ts';
import { table, timestamp } from '../../../cli/views/layout.ts';
import { listView } from '../../../cli/views/list.ts';
import { asOwner, type Owner, ROLE_URL } from '../owner.ts';
import type { DeveloperKey, Terms } from '../plans.ts';

const withKeys = <Result>(work: (keys: Owner['keys']) => Promise<Result>) =>
  asOwner(process.env, ({ keys }) => work(keys));

function keysView(keys: DeveloperKey[]): Text {
  const figure = (number: number) => number.toLocaleString('en-US');
  return table(
    ['ID', 'PLAN', 'STATUS', 'THIS MONTH', 'A MINUTE', 'DEVELOPER'],
    keys.map((key) => [
      key.id,
      key.plan,
      key.status === 'suspended' ? `suspended for ${key.suspendedFor}` : key.status,
      `${figure(key.callsThisMonth)} of ${figure(key.callsPerMonth)}`,
      figure(key.callsPerMinute),
      oneLine(key.developer),
    ]),
  );
}

const show = (output: Output, key: DeveloperKey) => output.result(key, keysView([key]));

export async function role(output: Output): Promise<void> {
  const created = await asOwner(process.env, (owner) => owner.createRole());
  output.progress(`Give this to \`bridle public\` as ${ROLE_URL}. Any earlier password no longer works.`);
  output.result(created, created.url);
}

export async function list(output: Output): Promise<void> {
  const page = { items: await withKeys((keys) => keys.list()), next: null };
  output.result(page, listView(page, 'public keys', keysView));
}

export async function create(output: Output, developer: string, terms: Terms): Promise<void> {
  const created = await withKeys((keys) => keys.create(developer, terms));
  showNewKey(output, created, oneLine(developer));
}

export async function update(output: Output, id: string, terms: Terms): Promise<void> {
  show(output, await withKeys((keys) => keys.setTerms(id, terms)));
}

export async function revoke(output: Output, id: string): Promise<void> {
  show(output, await withKeys((keys) => keys.revoke(id)));
}

export async function reinstate(output: Output, id: string): Promise<void> {
  show(output, await withKeys((keys) => keys.reinstate(id)));
}

export async function calls(output: Output, id: string, paging: { limit: number; cursor?: number }): Promise<void> {
  const page = await withKeys((keys) => keys.calls(id, paging));
  const view = (items: typeof page.items) =>
    table(
      ['AT', 'TOOL', 'OUTCOME', 'DOCUMENTS', 'ARGUMENTS'],
      items.map(({ at, tool, outcome, documents, args }) => [
        timestamp(at),
        oneLine(tool, 40),
        outcome,
        String(documents.length),
        oneLine(args, 80),
      ]),
    );
  output.result(page, listView(page, 'calls', view));
}
