import { within } from './remote.ts';

/**
 * Starts to load, and at first to download, a model. The function that it gives waits for that only until its timeout,
 * and starts again if the last attempt failed.
 */
export function loadInBackground<Model>(load: () => Promise<Model>): (timeoutMs: number) => Promise<Model> {
  let loading: Promise<Model> | undefined;
  const start = () => {
    if (!loading) {
      loading = load();
      loading.catch(() => {
        loading = undefined;
      });
    }
    return loading;
  };
  start();
  return (timeoutMs) => within(timeoutMs, start());
}
