import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 30_000;

/**
 * Polls until `look` gives something truthy without throwing, and returns that. The longer it has waited the less
 * often it looks, since looking takes CPU from what it waits for.
 */
export async function until<Value>(look: () => Value | Promise<Value>) {
  const started = performance.now();
  for (;;) {
    try {
      const value = await look();
      if (!value) throw new Error(`Never held: ${look}`);
      return value as Exclude<NonNullable<Value>, false>;
    } catch (error) {
      const waited = performance.now() - started;
      if (waited > PATIENCE_MS) throw error;
      await sleep(Math.min(20 + waited / 10, 200));
    }
  }
}

/** A promise that the test resolves. */
export function latch<Value = void>() {
  let open!: (value: Value) => void;
  const opened = new Promise<Value>((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

export const never = new Promise<never>(() => {});
