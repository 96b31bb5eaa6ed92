// A script's calls are counted under it, and not printed one by one. They are known by their shape, so that no feature
// need be loaded.
import type { SessionEvent } from '../../client/index.ts';
import { dim, oneLine, type Text } from '../text.ts';

/** A script that runs for longer reports as it goes. */
const REPORT_EVERY_MS = 10_000;

/** Each of these needs a person, so it is printed as any other call's would be. */
const NEVER_COUNTED = new Set<string>(['agent.call_paused', 'agent.tool_dead_lettered', 'openclaw.action_revised']);

function outcomeOf({ type, data }: SessionEvent): string | undefined {
  switch (type) {
    case 'agent.tool_returned':
      return data.ok ? data.tool : `${data.tool} failed`;
    case 'agent.tool_refused':
      return `${data.name} refused`;
    case 'openclaw.action_held':
      return `${data.tool} proposed`;
    case 'openclaw.action_endorsed':
    case 'openclaw.action_approved':
      return `${data.tool} approved by ${data.actor}`;
    case 'openclaw.action_rejected':
      return `${data.tool} rejected by ${data.actor}`;
    case 'openclaw.action_expired':
    case 'openclaw.action_withdrawn':
    case 'openclaw.action_shadowed':
      return `${data.tool} ${type.replace('openclaw.action_', '')}`;
    default:
      return undefined;
  }
}

/** The code of a call that runs a script. */
export function codeView({ tool, args }: { tool: string; args: Record<string, unknown> }): Text {
  if (tool !== 'run_script' || typeof args.code !== 'string') return null;
  return [tool, '\n', dim(args.code.trim().replace(/^/gm, '    │ '))];
}

export function countScriptCalls(write: (text: Text) => void) {
  /** The `seq` of each event at which a script made calls, and the proposals that those led to. */
  const made = new Set<unknown>();
  const counts = new Map<string, number>();
  let since = 0;

  function report(): void {
    if (counts.size === 0) return;
    const parts = [...counts].map(([outcome, count]) => `${count.toLocaleString('en-US')} × ${oneLine(outcome, 200)}`);
    write(['    ', dim('↳ ', parts.join(', ')), '\n']);
    counts.clear();
  }

  /** Says whether the event is of a script's call, and so is not to be printed. */
  function take(event: SessionEvent): boolean {
    const type: string = event.type;
    const { callId, proposalId }: Record<string, unknown> = event.data;
    if (type === 'agent.session.requested') made.clear();
    if (type === 'agent.script_advanced') made.add(`${event.seq}`);
    if (!made.has(proposalId) && !made.has(`${callId}`.split('_')[1])) return false;
    if (proposalId) made.add(proposalId);
    const outcome = outcomeOf(event);
    if (!outcome) return !NEVER_COUNTED.has(type);
    if (Date.parse(event.at) - since > REPORT_EVERY_MS) report();
    if (counts.size === 0) since = Date.parse(event.at);
    counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
    return true;
  }

  return { take, report };
}
