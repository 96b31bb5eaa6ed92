import type { DeadLetter, Proposal, Replay, Reply, SessionView } from '../../client/index.ts';
import { type Finding, failed, note, ok, type Result } from '../../config/finding.ts';
import type { Credit } from '../../seeds/index.ts';
import { oneLine } from '../text.ts';
import { count } from '../views/layout.ts';
import type { Asking, Learning } from './learning.ts';

/** The results of one run of the demo. */
export interface Showing {
  session: SessionView;
  replies: Reply[];
  proposals: Proposal[];
  deadLetters: DeadLetter[];
  credits: Credit[];
  replay: Replay;
  /** Null if the first session broke down. */
  learning: Learning | null;
}

/** If a live model takes another path, that is only noted. If the script or the harness does, the demo fails. */
export function judge(showing: Showing, live: boolean): Finding[] {
  const detour = live ? note : failed;
  return [
    { check: 'Answer', ...judgeAnswer(showing, detour) },
    { check: 'Approval', ...judgeApproval(showing, detour) },
    { check: 'Credit', ...judgeCredit(showing, detour) },
    { check: 'Replay', ...judgeReplay(showing) },
    { check: 'Memory', ...judgeMemory(showing, detour) },
  ];
}

type Detour = (detail: string) => Result;

function judgeAnswer({ session, replies, deadLetters: [letter] }: Showing, detour: Detour): Result {
  if (letter) {
    const fix = "Check the model's key and address, or unset them to use the scripted model.";
    return failed(oneLine(letter.detail), letter.kind === 'model' ? fix : undefined);
  }
  if (session.turn?.state !== 'replied')
    return failed(`the turn did not finish (${session.turn?.failure ?? 'stopped'})`);
  if (replies.some(({ verified }) => !verified)) return detour('a reply failed its checks, and was marked unverified');
  const cited = replies.flatMap(({ evidence }) => evidence).filter(({ kind }) => kind === 'tool_result');
  const labels = new Set(cited.map(({ label }) => label));
  return labels.size > 0 ? ok(`cites ${count(labels.size, 'tool result')}`) : detour('the model cited no tool result');
}

function judgeApproval({ proposals }: Showing, detour: Detour): Result {
  if (proposals.length === 0) return detour('the model proposed no credit, so there was nothing to review');
  const approved = proposals.filter(({ decision }) => decision?.verdict === 'approve').length;
  return (approved > 0 ? ok : detour)(`the reviewer approved ${approved} of ${count(proposals.length, 'proposal')}`);
}

function judgeCredit({ proposals, credits }: Showing, detour: Detour): Result {
  const executed = proposals.filter(({ status }) => status === 'executed').length;
  if (credits.length !== executed)
    return failed(`${count(credits.length, 'row')} for ${count(executed, 'executed proposal')}`);
  return credits[0] ? ok(`${credits[0].creditId} was written once`) : detour('none was written');
}

function judgeReplay({ session, replay }: Showing): Result {
  if (session.status !== 'closed') return failed(`the session did not close, and is ${session.status}`);
  return (replay.verdict === 'identical' ? ok : failed)(replay.verdict);
}

function judgeMemory({ learning }: Showing, detour: Detour): Result {
  if (!learning) return note('not tried, as the first session did not finish');
  const { first, second } = learning;
  const tokensOf = ({ usage }: Asking) => usage.inputTokens + usage.outputTokens;
  const costOf = (asking: Asking) =>
    `${count(asking.usage.modelCalls, 'model call')} and ${count(tokensOf(asking), 'token')}`;
  const costs = `the first question took ${costOf(first)}, the reworded one ${costOf(second)}`;
  if (!first.answered || !second.answered) return detour(`${costs}, but not both were answered from the records`);
  if (second.primed.length === 0) return detour(`${costs}, and it was primed with nothing`);
  if (second.usage.modelCalls < first.usage.modelCalls && tokensOf(second) < tokensOf(first)) return ok(costs);
  const wasKnown = first.primed.some(({ name }) => name === 'run_report');
  return wasKnown ? note(`${costs}: both were primed from earlier sessions`) : detour(`${costs}, which is no saving`);
}
