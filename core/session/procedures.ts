import { isJsonObject, type Json, type JsonObject, resultValue, stringsIn } from '../../values/json.ts';
import type { Recipe } from '../types/procedures.ts';
import type { Call } from './call.ts';
import type { Session } from './state.ts';

export const RUN_PROCEDURE = 'run_procedure';

export interface KnownProcedure {
  /** The memory's. */
  id: string;
  recipe: Recipe;
}

export interface ProcedureRun extends KnownProcedure {
  values: JsonObject;
  /** The harness chose it, and no model did. */
  isSure: boolean;
  /** The model was made to call something, and so did not choose to act. */
  wasForced: boolean;
  /** The round of each step that has been made. */
  rounds: Call[][];
  /** The turn's count of model calls when it began. It ends with the next. */
  after: number;
}

/** The members under which results commonly list what they found. */
const LISTS = ['rows', 'result', 'results', 'items', 'records', 'data'];

const isZero = (value: Json) => value === 0 || value === '0' || (Array.isArray(value) && value.length === 0);

/** A count or a sum over nothing is one record of zeros, which may repeat what was `asked` and have a unit. */
function isNothing(value: Json, asked: string[]): boolean {
  if (Array.isArray(value)) return value.length <= 1 && value.every((item) => isNothing(item, asked));
  if (!isJsonObject(value)) return !value || isZero(value);
  if (value.error || value.unmatched) return true;
  const list = LISTS.find((name) => name in value);
  if (list) return isNothing(value[list] ?? null, asked);
  const members = Object.values(value);
  const filled = members.filter((member) => !isNothing(member, asked));
  const [unit = '', another] = filled.filter((member) => typeof member !== 'string' || !asked.includes(member));
  return (
    filled.length === 0 ||
    (members.some(isZero) && another === undefined && typeof unit === 'string' && !/\d/.test(unit))
  );
}

export const valueOfCall = ({ evidence }: Session, { label }: Call): Json =>
  resultValue(evidence.get(label)?.text ?? '');

/** Whether a call had its effect, or found something. */
export function isFruitful(session: Session, call: Call): boolean {
  if (!call.spec || call.result?.isError !== false || session.calls.get(call.id)?.background) return false;
  const hadEffect = [call, ...(call.program?.answered ?? [])].some(({ actedAt }) => actedAt);
  return hadEffect || !isNothing(valueOfCall(session, call), stringsIn(call.args));
}
