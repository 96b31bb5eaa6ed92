import { isJsonObject, type Json, type JsonObject, resultValue } from '../../values/json.ts';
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

/** A count or a sum over nothing is one row, of zeros or nulls. */
function isNothing(value: Json): boolean {
  if (Array.isArray(value)) return value.length <= 1 && value.every(isNothing);
  if (!isJsonObject(value)) return !value || value === '0';
  const list = LISTS.find((name) => name in value);
  return Boolean(value.error) || (list ? isNothing(value[list] ?? null) : Object.values(value).every(isNothing));
}

export const valueOfCall = ({ evidence }: Session, { label }: Call): Json =>
  resultValue(evidence.get(label)?.text ?? '');

/** Whether a call had its effect, or found something. */
export function isFruitful(session: Session, call: Call): boolean {
  if (!call.spec || call.result?.isError !== false || session.calls.get(call.id)?.background) return false;
  const hadEffect = [call, ...(call.program?.answered ?? [])].some(({ actedAt }) => actedAt);
  return hadEffect || !isNothing(valueOfCall(session, call));
}
