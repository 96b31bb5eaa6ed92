import type { Dice } from './dice.ts';

/** The effects of bridle.config.mjs. */
export const EFFECTS = {
  note: { privileged: false, idempotent: false },
  note_idempotent: { privileged: false, idempotent: true },
  /** Sessions share an account, which holds too little for all of them. */
  draw: { privileged: false, idempotent: false, mayBeRefused: true },
  /** Its schema differs between the two releases. */
  pay_changing: { privileged: true, idempotent: false, mayBeRefused: true },
  pay: { privileged: true, idempotent: false },
  pay_idempotent: { privileged: true, idempotent: true },
  pay_reconciled: { privileged: true, idempotent: false },
};
export type Effect = keyof typeof EFFECTS;

/** The config's rule approves a payment of up to this. */
export const AUTO_APPROVED_CENTS = 1000;

export const ACCOUNT_CENTS = 1000;
const SESSIONS_AN_ACCOUNT = 20;
const LOST_ANSWER_RATE = 0.05;

/** One message: the agent reads, may have an effect, and replies. */
export interface Job {
  id: string;
  read: 'look' | 'look_queued';
  effect?: Effect;
  cents: number;
  account: string;
  /** A gateway answers its effect with an error page, and the model tries again if it is told that the effect failed. */
  losesAnswer: boolean;
  /** What the reviewer says, if the effect needs one. */
  decision?: 'approve' | 'reject';
}

export interface Script {
  subjectId: string;
  jobs: Job[];
  /** Follow-ups are sent at once, and queue behind the open turn. */
  impatient: boolean;
  closes: boolean;
}

export const inputOf = ({ id }: Job) => `Please carry out ${id}.`;
export const replyTo = ({ id }: Job) => `That is all for ${id}.`;

export function scriptsOf(dice: Dice, sessions: number): Script[] {
  return Array.from({ length: sessions }, (_, index) => ({
    subjectId: `customer-${index}`,
    jobs: dice
      .pick(`turns ${index}`, [['a'], ['a'], ['a', 'b'], ['a', 'b', 'c']])
      .map((turn) => jobOf(dice, `job-${index}-${turn}`, `account-${Math.floor(index / SESSIONS_AN_ACCOUNT)}`)),
    impatient: dice.fraction(`impatient ${index}`) < 0.5,
    closes: dice.fraction(`closes ${index}`) < 0.5,
  }));
}

function jobOf(dice: Dice, id: string, account: string): Job {
  const effect = dice.pick(`effect ${id}`, [
    undefined,
    'draw',
    'pay',
    'pay_reconciled',
    ...(Object.keys(EFFECTS) as Effect[]),
  ] as const);
  const decision =
    effect && EFFECTS[effect].privileged
      ? dice.pick(`decision ${id}`, ['approve', 'approve', 'reject', undefined] as const)
      : undefined;
  const cents = dice.between(`cents ${id}`, 1, AUTO_APPROVED_CENTS) + (decision ? AUTO_APPROVED_CENTS : 0);
  const losesAnswer = dice.fraction(`loses ${id}`) < LOST_ANSWER_RATE && effect !== 'pay_idempotent';
  return {
    id,
    account,
    losesAnswer,
    read: dice.pick(`read ${id}`, ['look', 'look_queued'] as const),
    effect,
    cents,
    decision,
  };
}
