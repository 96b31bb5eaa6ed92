/** Small enough that a notification which names each session of a batch stays under PostgreSQL's 8,000 bytes. */
const MAX_BATCH = 200;

/**
 * Gives a function whose calls are answered together: those made while one batch runs form the next, so more callers
 * add no round trips. A call is never answered by a batch that began before it. Calls with equal JSON share an answer,
 * which they must not change. `answerAll` gets a JSON array, and gives the answers in its order.
 */
export function batched<Ask, Answer>(answerAll: (asks: string) => Promise<Answer[]>, gatherMs = 0) {
  type Waiting = { answer: Promise<Answer | undefined>; settle(answer: Promise<Answer | undefined>): void };
  const waiting = new Map<string, Waiting>();
  let running = false;

  async function drain(): Promise<void> {
    const taken = [...waiting];
    waiting.clear();
    while (taken.length > 0) {
      const batch = taken.splice(0, MAX_BATCH);
      const answers = answerAll(`[${batch.map(([json]) => json)}]`);
      for (const [index, [, { settle }]] of batch.entries()) settle(answers.then((all) => all[index]));
      await Promise.allSettled([answers]);
    }
    running = false;
    if (waiting.size > 0) schedule();
  }

  function schedule(): void {
    if (running) return;
    running = true;
    if (gatherMs > 0) setTimeout(drain, gatherMs).unref();
    else setImmediate(drain);
  }

  return (ask: Ask): Promise<Answer | undefined> => {
    const json = JSON.stringify(ask);
    const shared = waiting.get(json)?.answer;
    if (shared) return shared;
    let settle: Waiting['settle'] = () => {};
    const answer = new Promise<Answer | undefined>((resolve) => {
      settle = resolve;
    });
    waiting.set(json, { answer, settle });
    schedule();
    return answer;
  };
}
