import { fitsSignature } from '../../audit/verify.ts';
import { failed, ok } from '../../config/finding.ts';
import { replayHistories } from '../../workers/temporal/history-replayer.ts';
import { CliError, EXIT, type ExitCode } from '../failure.ts';
import { readBundle } from '../json-file.ts';
import type { Output } from '../output.ts';
import { oneLine } from '../text.ts';
import { checklist } from '../views/checklist.ts';

export async function replayHistory(output: Output, file: string): Promise<ExitCode> {
  const bundle = await readBundle(file);
  if (!fitsSignature(bundle))
    throw new CliError('invalid_request', `${file} was changed after the export. \`bridle verify\` says more.`);
  if (bundle.runs.length === 0) throw new CliError('not_found', `${file} has no history.`);
  const runs = await replayHistories(bundle.session.id, bundle.runs);
  const passed = runs.every(({ error }) => error === null);
  const findings = runs.map(({ runId, error }) => ({
    check: oneLine(`Run ${runId}`),
    ...(error === null ? ok("Temporal's replayer runs it on this version's workflow") : failed(oneLine(error))),
  }));
  output.result({ ok: passed, runs }, checklist(findings));
  return passed ? EXIT.ok : EXIT.failed;
}
