// The rows of a session's timeline, and the two ways in which an event gets into one.
import type { Mark } from '../../client/index.ts';
import type { Tone } from '../ui/badge.tsx';
import { words } from '../ui/format.ts';

export type Phase = 'input' | 'prime' | 'model' | 'tool' | 'review' | 'verify' | 'learn' | 'session';

export interface Step {
  /** Of its first event. */
  seq: number;
  phase: Phase;
  title: string;
  detail: string;
  marks: Mark[];
  /** It has begun and not ended. */
  open: boolean;
  retries: number;
  /** Measured around the call, where there is one. Otherwise the step lasts from its first event to its last. */
  durationMs?: number;
  tokens?: number;
  costUsd?: number | null;
  /** What the calls that arrive during this step are said to come from. */
  caller?: string;
  /** The agent that acted. It is set only in a session that has had a hand-off. */
  agent?: string;
  /** The `seq` of the step whose call made this one's. */
  parent?: number;
  flag?: { tone: Tone; text: string };
}

/** What a feature's `timeline-rows.ts` exports as `readRow`. It returns false for an event that it does not know. */
export type RowReader = (mark: Mark, rows: ReturnType<typeof createRows>) => boolean;

/** The key of a step in which something other than the native model drives the turn. */
export const DRIVER = 'driver';

export const flag = (tone: Tone, code = '') => ({ tone, text: words(code) });

export function createRows() {
  const steps: Step[] = [];
  /** Steps that have begun, by what their later events name. */
  const begun = new Map<string | undefined, Step>();
  /** By the id of a call or a proposal: the step under which its own steps stand. */
  const parents = new Map<unknown, Step>();

  function add(mark: Mark, phase: Phase, title: string, more: Partial<Step> = {}): Step {
    const { callId, proposalId }: Record<string, unknown> = mark.codes;
    const step = {
      seq: mark.seq,
      parent: parents.get(callId ?? proposalId)?.seq,
      phase,
      title,
      detail: mark.excerpt ?? '',
      marks: [mark],
      open: false,
      retries: 0,
      ...more,
    };
    steps.push(step);
    return step;
  }

  function join(mark: Mark, key: string | undefined, phase: Phase, title: string, more: Partial<Step> = {}): Step {
    const step = begun.get(key) ?? add(mark, phase, title, { open: true, marks: [] });
    step.marks.push(mark);
    Object.assign(step, more);
    if (step.open) begun.set(key, step);
    else begun.delete(key);
    return step;
  }

  return { steps, begun, parents, add, join };
}
