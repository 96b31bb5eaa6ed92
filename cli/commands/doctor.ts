import { type Finding, failed, type Result } from '../../config/finding.ts';
import { messageOf } from '../../values/text.ts';
import { type AgentCheckOptions, checkAgents } from '../doctor/agents.ts';
import { checkDatabase, checkHarness, checkHome, checkNode, checkTemporal } from '../doctor/machine.ts';
import { EXIT, type ExitCode } from '../failure.ts';
import type { Output } from '../output.ts';
import { paragraphs } from '../text.ts';
import { checklist } from '../views/checklist.ts';
import { count } from '../views/layout.ts';

export async function doctor(output: Output, options: AgentCheckOptions): Promise<ExitCode> {
  const harness = await examine('Harness', checkHarness);
  const groups = await Promise.all([
    examine('Node.js', checkNode),
    checkAgents(options, harness.status === 'ok'),
    examine('Home', checkHome),
    examine('Temporal', checkTemporal),
    examine('Database', checkDatabase),
  ]);
  const checks = [...groups.flat(), harness];
  const failures = checks.filter(({ status }) => status === 'failed').length;
  output.result(
    { ok: failures === 0, checks },
    paragraphs(checklist(checks), failures === 0 ? 'No problems found.' : `${count(failures, 'problem')} found.`),
  );
  return failures === 0 ? EXIT.ok : EXIT.failed;
}

/** Runs one check. An error is reported by its message, which for Bridle's own errors includes the fix. */
async function examine(check: string, run: () => Result | Promise<Result>): Promise<Finding> {
  try {
    return { check, ...(await run()) };
  } catch (error) {
    return { check, ...failed(messageOf(error)) };
  }
}
