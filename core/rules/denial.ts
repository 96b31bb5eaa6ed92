import type { JsonObject } from '../../values/json.ts';
import { clip } from '../../values/text.ts';
import type { Call } from '../session/call.ts';
import type { Manifest } from '../session/manifest.ts';
import { manifestOf, type Session } from '../session/state.ts';
import type { ToolSpec } from '../types/tool.ts';
import { evaluateRule, type PolicyInput, resultForRules } from './cel.ts';
import { guessesRecipients, isAllowed, recipientsOf } from './egress.ts';
import { predecessorsOf } from './sequence.ts';

export interface Denial {
  code: 'policy_denied' | 'recipient_not_allowed' | 'insufficient_evidence' | 'tool_disabled';
  detail: string;
}

/**
 * What a CEL rule can see. `results` has the result of each call that met one of the tool's `requires`, and `calls`
 * has every call of the session that has succeeded.
 */
export function policyInput(
  session: Session,
  tool: ToolSpec,
  args: JsonObject,
  refreshed?: Call['refreshed'],
): PolicyInput {
  const { subject, metadata, actor, audience } = session.identity;
  const resultOf = ({ label }: Call) =>
    resultForRules(refreshed?.results[label] ?? session.evidence.get(label)?.text ?? '');
  const results = Object.fromEntries(predecessorsOf(session, tool, args).map((call) => [call.tool, resultOf(call)]));
  const listOf = (name: string) => () =>
    (session.succeeded.get(name) ?? []).map((call) => ({ args: call.args, result: resultOf(call) }));
  const calls = Object.fromEntries(manifestOf(session).tools.map(({ name }) => [name, listOf(name)]));
  return { args, subject, metadata, actor, audience, results, calls };
}

/** The hard bounds on a call's arguments, which no approval lifts. A rule that cannot be evaluated denies. */
export function denialOf(
  session: Session,
  manifest: Manifest,
  tool: ToolSpec,
  args: JsonObject,
  refreshed?: Call['refreshed'],
): Denial | null {
  const recipients = recipientsOf(tool, args);
  if (guessesRecipients(tool) && recipients.length === 0) {
    return {
      code: 'recipient_not_allowed',
      detail: `Whom this reaches cannot be told, as ${tool.name} sets no recipients.`,
    };
  }
  const barred = recipients.find((recipient) => !isAllowed(manifest.egress.allow, recipient));
  if (barred !== undefined)
    return { code: 'recipient_not_allowed', detail: `"${clip(barred, 200)}" is not on the allowlist.` };
  if (tool.policy.length === 0) return null;
  const input = policyInput(session, tool, args, refreshed);
  for (const { rule, reason } of tool.policy) {
    const { holds, error } = evaluateRule(rule, input);
    if (!holds)
      return { code: 'policy_denied', detail: error ? `${reason} (It could not be checked: ${error})` : reason };
  }
  return null;
}

/** Why a read's result is withheld, if it is. A rule's error is not passed on, because it can quote the result. */
export function resultDenial(session: Session, tool: ToolSpec, args: JsonObject, text: string): string | null {
  if (tool.resultPolicy.length === 0) return null;
  const input = { ...policyInput(session, tool, args), result: resultForRules(text) };
  for (const { rule, reason } of tool.resultPolicy) {
    const { holds, error } = evaluateRule(rule, input);
    if (!holds) return `Its result is withheld. ${reason}${error ? ' (It could not be checked.)' : ''}`;
  }
  return null;
}

/** What a reviewer lacks, if anything. */
export function unqualified(
  review: ToolSpec['review'],
  { role, expertise = [] }: { role?: string; expertise?: string[] },
): string | null {
  if (role !== 'admin' && role !== review.role) return `the role ${review.role}`;
  const lacking = review.expertise.filter((tag) => !expertise.includes(tag));
  return lacking.length > 0 ? `expertise in ${lacking.join(', ')}` : null;
}
