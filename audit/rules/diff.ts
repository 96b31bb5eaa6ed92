import { z } from 'zod';
import type { SessionEvent } from '../../core/events/index.ts';
import type { ChangedPath, Difference } from '../../resources/replays.ts';
import { canonical } from '../../values/digest.ts';
import { isJsonObject, type Json, toJson } from '../../values/json.ts';

const MAX_PATHS = 20;

function* changes(recorded: Json | undefined, replayed: Json | undefined, path: PropertyKey[]): Generator<ChangedPath> {
  if (Array.isArray(recorded) && Array.isArray(replayed)) {
    for (let index = 0; index < Math.max(recorded.length, replayed.length); index++) {
      yield* changes(recorded[index], replayed[index], [...path, index]);
    }
  } else if (isJsonObject(recorded) && isJsonObject(replayed)) {
    const [before, after] = [new Map(Object.entries(recorded)), new Map(Object.entries(replayed))];
    for (const key of new Set([...before.keys(), ...after.keys()])) {
      yield* changes(before.get(key), after.get(key), [...path, key]);
    }
  } else if (recorded === undefined || replayed === undefined || canonical(recorded) !== canonical(replayed)) {
    yield { path: z.core.toDotPath(path), recorded, replayed };
  }
}

/** The first leaves at which two values differ. */
export function changedPaths(recorded: unknown, replayed: unknown): ChangedPath[] {
  const found: ChangedPath[] = [];
  for (const change of changes(toJson(recorded), toJson(replayed), [])) if (found.push(change) === MAX_PATHS) break;
  return found;
}

/** A difference whose cause is yet to be found. Hashes and signatures follow from the rest, so no path names them. */
export function differenceAt(
  seq: number,
  detail: string,
  recorded?: SessionEvent,
  replayed?: SessionEvent,
): Difference {
  const essence = ({ type, source, data }: SessionEvent) => ({ type, source, data });
  const paths = recorded && replayed ? changedPaths(essence(recorded), essence(replayed)) : [];
  return { seq, detail, cause: null, paths, recorded: toJson(recorded), replayed: toJson(replayed) };
}
