/** Under npm one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const SAME_SIGNAL_MS = 200;

export function onSignals(names: NodeJS.Signals[], handle: () => void): void {
  let handledAt = Number.NEGATIVE_INFINITY;
  const handleOnce = () => {
    if (performance.now() - handledAt < SAME_SIGNAL_MS) return;
    handledAt = performance.now();
    handle();
  };
  for (const name of names) process.on(name, handleOnce);
}
