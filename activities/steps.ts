import { afterWaiting, assess } from './assess.ts';
import { answerParent, steerChild } from './children.ts';
import { compact } from './compact.ts';
import type { StepDefinition } from './extension.ts';
import { closeIdle } from './inbox.ts';
import { askJudge } from './judge.ts';
import { learn } from './learn.ts';
import { callModel } from './model.ts';
import { awaitProvider } from './outage.ts';
import { lapse } from './pauses.ts';
import { prime } from './prime.ts';
import type { Services } from './step.ts';
import { runTool } from './tool.ts';

const KERNEL_STEPS: Record<string, StepDefinition> = {
  prime: { run: prime, mayCrash: true },
  model: { run: callModel, mayCrash: true, acts: true },
  compact: { run: compact, mayCrash: true, acts: true },
  judge: { run: askJudge, mayCrash: true },
  wait: { run: awaitProvider },
  assess: { run: assess, mayCrash: true },
  remind: { run: afterWaiting('openclaw.action_reminded') },
  escalate: { run: afterWaiting('openclaw.action_escalated') },
  expire: { run: afterWaiting('openclaw.action_expired') },
  lapse: { run: lapse },
  // A call that kills its worker becomes a dead letter, and the session goes on.
  tool: { run: runTool },
  learn: { run: learn },
  child: { run: steerChild },
  report: { run: answerParent },
  idle: { run: closeIdle },
};

/** The one table of steps, by kind. Temporal's activities and sandboxed sessions both run it. */
export function stepsOf({ extensions }: Pick<Services, 'extensions'>): Record<string, StepDefinition> {
  return Object.assign({}, KERNEL_STEPS, ...extensions.map(({ steps }) => steps));
}
