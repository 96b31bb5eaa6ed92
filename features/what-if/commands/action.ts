import { CliError } from '../../../cli/failure.ts';
import type { Remote } from '../../../cli/program.ts';
import { bold, dim, green, indented, lines, oneLine, paragraphs, red, type Text, yellow } from '../../../cli/text.ts';
import { count, fields, suggestions, table } from '../../../cli/views/layout.ts';
import type { LetThrough, ReviewedTool, WhatIf } from '../schema.ts';

function toolsView(tools: ReviewedTool[]): Text {
  if (tools.length === 0) return 'No tool has had a proposal yet.';
  const rows = tools.map(({ tool, proposals, byRule, reviewed, rejected, edited, rule }) => [
    tool,
    ...[proposals, byRule, reviewed, rejected, edited].map(String),
    rule ? oneLine(rule) : dim(rule === null ? 'none' : 'the tool is gone'),
  ]);
  return paragraphs(
    table(['TOOL', 'PROPOSALS', 'BY RULE', 'REVIEWED', 'REJECTED', 'EDITED', 'RULE'], rows),
    suggestions('Next:', { "what-if TOOL 'RULE'": 'what another rule would have done' }),
  );
}

function letThroughView({ id, verdict, by, reason, args, editedTo }: LetThrough): Text {
  const details = fields({
    Proposed: JSON.stringify(args),
    'Edited to': editedTo && JSON.stringify(editedTo),
    Reason: reason && oneLine(reason),
  });
  return lines([id, '  ', red(`${verdict} by ${oneLine(by.join(', '))}`)], indented(details));
}

function trialView({
  tool,
  proposals,
  skipped,
  reviewed,
  saved,
  added,
  undecided,
  held,
  error,
  letThrough,
}: WhatIf): Text {
  const mistakes = `${letThrough.length} that a reviewer rejected or edited`;
  const details = fields({
    Saves: `${saved} of ${count(reviewed, 'review')}`,
    Adds: added > 0 && `${count(added, 'review')} of what a rule approved`,
    'Lets through': letThrough.length > 0 ? red(mistakes) : green(mistakes),
    'Also approves': undecided > 0 && `${undecided} that nobody decided`,
    Holds: Object.entries(held)
      .map(([reason, number]) => `${number} ${reason}`)
      .join(', '),
    Error: error && yellow(oneLine(error)),
    Skipped: skipped > 0 && yellow(`${skipped} that could not be read in time. Give a lower --limit`),
  });
  const summary = lines([bold(tool), `, on ${count(proposals, 'proposal')}`], indented(details));
  return paragraphs(summary, ...letThrough.map(letThroughView));
}

export async function whatIf(
  { output, connection }: Remote,
  tool: string | undefined,
  rule: string | undefined,
  { limit }: { limit?: number },
): Promise<void> {
  const { autoApproval } = connection.as('reviewer');
  if (tool === undefined) {
    const page = await autoApproval.list();
    return output.result(page, toolsView(page.items));
  }
  if (rule === undefined) throw new CliError('usage', "Give a rule after the tool, such as 'args.cents <= 5000'.");
  const trial = await autoApproval.whatIf({ tool, rule, limit });
  output.result(trial, trialView(trial));
}
