import { setTimeout as sleep } from 'node:timers/promises';
import { CliError, EXIT, type ExitCode } from '../../../cli/failure.ts';
import type { Output } from '../../../cli/output.ts';
import type { Remote } from '../../../cli/program.ts';
import { lines, oneLine, paragraphs } from '../../../cli/text.ts';
import { command } from '../../../cli/views/layout.ts';
import { listView } from '../../../cli/views/list.ts';
import type { Client, SkillVersion, SkillWarning } from '../../../client/index.ts';
import { asLoaded, labelOf } from '../bundle.ts';
import { readSkills } from '../folder.ts';
import type { Named } from './grammar.ts';
import { bundleView, skillTable, stepTable, versionView } from './views.ts';

const POLL_MS = 500;

type Reason = { reason?: string };

async function find({ skills }: Client, { name, version }: Named): Promise<SkillVersion> {
  return skills.version(name, version ?? (await skills.get(name)).latest.version);
}

const print = (output: Output, version: SkillVersion) => output.result(version, versionView(version));

function readSome(folder: string) {
  const found = readSkills(folder);
  if (found.length === 0) throw new CliError('invalid_request', `${folder}: there is no SKILL.md in or under it`);
  return found;
}

export async function list({ output, connection }: Remote): Promise<void> {
  const page = await connection.as('operator').skills.list();
  output.result(page, listView(page, 'skill bundles', skillTable));
}

export async function show({ output, connection }: Remote, named: Named): Promise<void> {
  print(output, await find(connection.as('operator'), named));
}

export async function history({ output, connection }: Remote, { name, version }: Named): Promise<void> {
  const { steps } = await connection.as('operator').skills.get(name);
  const items = steps.filter((step) => step.version === (version ?? step.version));
  output.result({ items }, stepTable(items));
}

export async function check(output: Output, folder: string): Promise<void> {
  const items = readSome(folder);
  output.result({ items }, paragraphs(...items.map(({ bundle, notes }) => bundleView(bundle, notes))));
}

export async function propose({ output, connection }: Remote, folder: string, { reason }: Reason): Promise<void> {
  const found = readSome(folder);
  const { skills } = connection.as('operator');
  const stored = (await skills.list()).items.map(({ latest }) => latest);
  const items: SkillVersion[] = [];
  for (const { bundle, notes } of found) {
    for (const note of notes) output.progress(oneLine(`${bundle.name}: ${note}`));
    const { digest } = asLoaded(bundle);
    const same = stored.find((latest) => latest.digest === digest && latest.status !== 'rejected');
    if (same) output.progress(`${labelOf(same)} is the same, and is ${same.status}.`);
    else items.push(await skills.propose({ bundle, note: reason }));
  }
  const said = items.map(labelOf).map((label) => [`Proposed ${label}. Next: `, command(`skills evaluate ${label}`)]);
  output.result({ items }, items.length > 0 ? lines(...said) : 'Nothing has changed.');
}

export async function evaluate({ output, connection }: Remote, named: Named): Promise<ExitCode> {
  const client = connection.as('reviewer');
  const { name, version } = await find(client, named);
  let current = await client.skills.evaluate(name, version);
  output.progress(`Evaluating ${labelOf(current)}`);
  while (current.status === 'evaluating') {
    await sleep(POLL_MS);
    current = await client.skills.version(name, version);
  }
  const last = current.steps.at(-1);
  if (last?.type === 'interrupted') throw new CliError('unavailable', `It could not be evaluated. ${last.note}`);
  print(output, current);
  return current.evaluation?.passed ? EXIT.ok : EXIT.failed;
}

export async function approve(
  { output, connection }: Remote,
  named: Named,
  { reason, acknowledge }: Reason & { acknowledge?: SkillWarning['code'][] },
): Promise<void> {
  const client = connection.as('reviewer');
  const { name, version, evaluation } = await find(client, named);
  const approval = { decision: 'approve', evaluation: evaluation?.id ?? 0, acknowledge, reason } as const;
  print(output, await client.skills.decide(name, version, approval));
}

export async function reject({ output, connection }: Remote, named: Named, { reason }: Reason): Promise<void> {
  const client = connection.as('reviewer');
  const { name, version } = await find(client, named);
  print(output, await client.skills.decide(name, version, { decision: 'reject', reason }));
}

export async function promote({ output, connection }: Remote, named: Named): Promise<void> {
  const client = connection.as('reviewer');
  const { name, version } = await find(client, named);
  print(output, await client.skills.promote(name, version));
}

export async function demote(
  { output, connection }: Remote,
  named: Named,
  { reason }: Required<Reason>,
): Promise<void> {
  const { skills } = connection.as('reviewer');
  const version = named.version ?? (await skills.get(named.name)).active?.version;
  if (version === undefined) throw new CliError('not_ready', `No version of ${named.name} is in force.`);
  const demoted = await skills.demote(named.name, version, { reason });
  if (demoted.steps.at(-1)?.restored === null) {
    const again = `To load ${labelOf(demoted)} again, evaluate, approve and promote it.`;
    output.progress(`No version of ${named.name} is in force now, so none of its restrictions holds. ${again}`);
  }
  print(output, demoted);
}
