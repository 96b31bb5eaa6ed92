import { specificsIn, unsupported } from '../../grounding/index.ts';
import type { JsonObject } from '../../values/json.ts';
import type { ManifestTool } from '../session/manifest.ts';
import { type Session, turnOf } from '../session/state.ts';
import { type Refusal, refusal } from './arguments.ts';

const READ_CHARS = 2000;

/**
 * Refuses an effect that gives the request's dollars as cents: `amountCents: 120` for "$120". It refuses once a turn,
 * so a repeated call goes through.
 */
export function wrongUnit(session: Session, tool: ManifestTool, args: JsonObject): Refusal | null {
  const { input, calls } = turnOf(session);
  if (tool.tier === 'read' || calls.some(({ refusedAs }) => refusedAs === 'wrong_unit')) return null;
  const request = input.slice(0, READ_CHARS);
  // With a percentage the figure may be right: one per cent of $120 is 120 cents.
  if (request.includes('%')) return null;
  const amounts = specificsIn(request).filter(({ kind }) => kind === 'money');
  const statedBy = (source: JsonObject) => {
    const missing = unsupported(amounts, [JSON.stringify(source)]);
    return amounts.find((amount) => !missing.includes(amount));
  };
  for (const [name, value] of amounts.length > 0 ? Object.entries(args) : []) {
    if (typeof value !== 'number' || statedBy({ [name]: value })) continue;
    const meant = statedBy({ [name]: value * 100 });
    if (meant && statedBy({ value }))
      return refusal(
        'wrong_unit',
        `${name} is in cents, so ${meant.text} is ${value * 100}. Call ${tool.alias} again, with the amount that is meant.`,
      );
  }
  return null;
}
