import { type Session, turnOf } from '../core/session/state.ts';
import type { StepOutcome } from '../core/step.ts';
import { lessonsOf } from '../memory/lessons.ts';
import { copiesOfRun } from '../memory/procedures/lessons.ts';
import { idOf } from '../memory/revisions.ts';
import { judge } from '../memory/verdicts.ts';
import { BridleError } from '../values/errors.ts';
import { finish, type Step, whenDue } from './step.ts';

function harvest(session: Session) {
  const turn = turnOf(session);
  const cited = (turn.reply?.evidence ?? []).flatMap((label) => session.evidence.get(label)?.memoryId ?? []);
  const { corrects, ...lessons } = lessonsOf(session, turn);
  // A customer's correction is kept for them, and does not count against memories that everyone shares.
  return {
    turn,
    cited,
    ran: copiesOfRun(session, turn),
    ...lessons,
    corrects: session.identity.audience === 'customer' ? undefined : corrects,
  };
}

/** LEARN, with no help from the model. All of it can be repeated. */
export function learn(step: Step): Promise<StepOutcome> {
  const {
    memory,
    session: { tenant },
  } = step;
  return whenDue(step, harvest, async ({ turn, cited, ran, items, gone, corrects }) => {
    const outcomes = await memory.write(tenant, items);
    for (const item of gone) {
      await memory
        .retract(tenant, idOf(item), { source: item.source, reason: 'It no longer exists' })
        .catch((error) => {
          if (!(error instanceof BridleError && error.code === 'not_found')) throw error;
        });
    }
    const kept = outcomes.flatMap(({ id, outcome }, index) =>
      outcome === 'discarded' ? [] : { id, kind: items[index]?.kind },
    );
    const written = kept.map(({ id }) => id);
    const taught = kept.filter(({ kind }) => kind === 'procedure').map(({ id }) => id);
    // The harness ran one procedure for the request, and the answer took another.
    const isOverruled = turn.procedure?.isSure && taught.length > 0 && !taught.some((id) => ran.includes(id));
    const overruled = { used: [], procedures: ran };
    if (isOverruled) await judge(memory, tenant, turn, { key: `${turn.id}/overruled`, helpful: false }, overruled);
    const procedures = taught.length > 0 ? taught : ran;

    // A primed procedure or schema that the turn teaches again, or ran, is one that it followed.
    const shown = turn.primed.map(({ id }) => id);
    const followed = shown.filter((id) => written.includes(id) || procedures.includes(id));
    const used = turn.reply?.verified && !turn.cutShort ? [...new Set([...cited, ...followed])] : [];
    await memory.feedback(tenant, { key: turn.id, shown, used, helpful: true });
    if (corrects) await judge(memory, tenant, corrects, { key: `${turn.id}/correction`, helpful: false });
    return finish(step, () => ({ type: 'agent.memory_learned', data: { turnId: turn.id, written, procedures, used } }));
  });
}
