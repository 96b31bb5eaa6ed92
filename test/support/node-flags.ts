// V8 is tuned for processes that run for hours. In these, optimising and collecting would take a third of the CPU.

const FEWER_COLLECTIONS = ['--min-semi-space-size=16', '--no-incremental-marking', '--single-threaded-gc'];

/** For a process that lives for seconds: nothing is optimised. */
export const COMMAND_FLAGS = [...FEWER_COLLECTIONS, '--liftoff-only', '--max-opt=1'];

/** For a process that runs many test files: only the hottest code is optimised. */
export const WORKER_FLAGS = [
  ...FEWER_COLLECTIONS,
  '--initial-old-space-size=512',
  '--no-flush-bytecode',
  '--wasm-tiering-budget=50000000',
  // Later versions of V8 do not have it, and refuse to start with it.
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=2000000'] : []),
];
