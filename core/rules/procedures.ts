// The tool with which a model picks a procedure. The harness then makes its calls, each through the gate.
import { z } from 'zod';
import { UnsafeValue } from '../../privacy/sql.ts';
import { isJsonObject, type Json, type JsonObject, stringsIn } from '../../values/json.ts';
import { callsOfStep } from '../prompt/procedures.ts';
import { RUN_PROCEDURE } from '../session/procedures.ts';
import { driverOf } from '../session/rulebook.ts';
import { type Session, toolOf, turnOf } from '../session/state.ts';
import type { ParameterType, Recipe } from '../types/procedures.ts';
import { builtIn, no } from './built-ins.ts';
import { LOOK_UP_FIRST } from './gate.ts';
import { isStandIn } from './placeholders.ts';

const isScalar = (value: Json) => value !== null && typeof value !== 'object';

function typed(type: ParameterType, value: Json | undefined): Json | undefined {
  if (value === undefined || value === null || isStandIn(value)) return undefined;
  if (type === 'json') return value;
  if (!isScalar(value)) return undefined;
  if (type !== 'number') return String(value);
  return String(Number(value)) === String(value).trim() && Number.isFinite(Number(value)) ? Number(value) : undefined;
}

/** A small model adds values of its own. One that the message has stays, as it is a condition that the procedure lacks. */
function withoutInvented(session: Session, { steps, parameters }: Recipe, given: JsonObject): JsonObject {
  const onlyReads = steps.every(
    ({ tool, statement }) => toolOf(session, tool)?.tier === 'read' && !statement?.mayChange,
  );
  if (!onlyReads || Object.keys(given).length <= Object.keys(parameters).length) return given;
  const message = turnOf(session).input.toLowerCase();
  const isSaid = (value: Json) => stringsIn(value).some((text) => message.includes(text.toLowerCase()));
  return Object.fromEntries(Object.entries(given).filter(([name, value]) => name in parameters || isSaid(value)));
}

/** Undefined unless the model gave a value for each parameter, and no other. The name of an only one does not matter. */
function valuesFor({ parameters }: Recipe, given: JsonObject): JsonObject | undefined {
  const [wanted, all] = [Object.entries(parameters), Object.values(given)];
  const values = wanted.flatMap(([name, type]) => {
    const value = typed(type, wanted.length === 1 ? all[0] : given[name]);
    return value === undefined ? [] : [[name, value] as const];
  });
  return values.length === wanted.length && all.length === wanted.length ? Object.fromEntries(values) : undefined;
}

export const RUN_PROCEDURE_TOOL = builtIn(
  RUN_PROCEDURE,
  'Run a saved procedure',
  z.object({ name: z.string(), values: z.unknown().optional().meta({ type: 'object' }) }),
  function* (session, { name: written, values: given }, call) {
    // A small model makes a name up. With only one procedure, it can mean no other.
    const [only, another] = session.procedures.keys();
    const name = only !== undefined && another === undefined ? only : written;
    const { recipe } = session.procedures.get(name) ?? {};
    if (!recipe)
      return no(`No procedure has that name. There are: ${[...session.procedures.keys()].join(', ') || 'none'}.`);
    if (turnOf(session).round.length > 1)
      return no(`Call ${RUN_PROCEDURE} alone, or make the procedure's calls yourself.`);
    const values = valuesFor(recipe, withoutInvented(session, recipe, isJsonObject(given) ? given : {}));
    const names = Object.keys(recipe.parameters).join(' and ');
    if (!values) return no(`${name} takes ${names || 'no values'}. If it does not fit, make your own call.`);
    try {
      callsOfStep(recipe, 0, values, []);
    } catch (error) {
      if (error instanceof UnsafeValue) return no('A value cannot be put safely in its SQL.');
      throw error;
    }
    if (turnOf(session).callForced && toolOf(session, recipe.steps[0]?.tool ?? '')?.tier !== 'read')
      return no(LOOK_UP_FIRST.detail);
    yield { type: 'agent.procedure_chosen', data: { callId: call.id, name, values } };
    return { ok: true, text: 'Its calls follow.' };
  },
  {
    suits: (agent, rulebook) =>
      agent.tools.some(({ stage }) => stage !== null) && driverOf(rulebook, agent).loop === undefined,
    isNeeded: () => false,
  },
);
