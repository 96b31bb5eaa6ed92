import { vi } from 'vitest';

/** Polls until `look` gives something truthy without throwing, and returns that. */
export function until<Value>(look: () => Value | Promise<Value>) {
  return vi.waitFor(
    async () => {
      const value = await look();
      if (!value) throw new Error(`Never held: ${look}`);
      return value as Exclude<NonNullable<Value>, false>;
    },
    { timeout: 30_000, interval: 20 },
  );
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
