// Temporal is fair among tenants only for tasks in its shared queue, and not in a worker's sticky queue. So a busy
// worker leaves tasks in the shared queue: inside the worker they would be served first come, first served.
import type { ActivityInterceptorsFactory, CustomSlotSupplier, WorkflowSlotInfo } from '@temporalio/worker';

/** Sessions that the worker already has go first. If they are too many, the sticky timeout returns some to the queue. */
const STICKY_FACTOR = 8;

/** However busy a worker is, it looks at the shared queue this often. */
const LONGEST_WAIT_MS = 1000;

/**
 * Takes workflow tasks from the shared queue while fewer than `busy` are being worked on, and holds at most `open`. One
 * whose local step is running may be waiting for a tool or a model, so it is not counted as being worked on.
 */
export function createFairIntake(limits: { busy: number; open: number }) {
  let open = 0;
  /** By workflow. */
  const localSteps = new Map<string, number>();
  const pollers = new Set<() => void>();

  function wakePollers(): void {
    for (const look of pollers) look();
  }

  function countLocalStep(workflowId: string, by: number): void {
    const count = (localSteps.get(workflowId) ?? 0) + by;
    if (count > 0) localSteps.set(workflowId, count);
    else localSteps.delete(workflowId);
  }

  const slots: CustomSlotSupplier<WorkflowSlotInfo> = {
    type: 'custom',
    reserveSlot: ({ isSticky }, cancelled) =>
      new Promise((resolve, reject) => {
        let busy = isSticky ? STICKY_FACTOR * limits.busy : limits.busy;
        const patience = setTimeout(() => {
          if (!isSticky) busy = limits.open;
          look();
        }, LONGEST_WAIT_MS);

        function look(): void {
          if (!cancelled.aborted && (open >= limits.open || open - localSteps.size >= busy)) return;
          clearTimeout(patience);
          pollers.delete(look);
          cancelled.removeEventListener('abort', look);
          if (cancelled.aborted) reject(cancelled.reason);
          else resolve({});
        }
        pollers.add(look);
        cancelled.addEventListener('abort', look);
        look();
      }),
    // Only an eager start calls this, and it is refused because it would jump the queue.
    tryReserveSlot: () => null,
    markSlotUsed() {
      open += 1;
    },
    releaseSlot({ slotInfo }) {
      if (slotInfo) open -= 1;
      wakePollers();
    },
  };

  const interceptor: ActivityInterceptorsFactory = ({ info: { isLocal, workflowExecution } }) => ({
    inbound: {
      execute(input, next) {
        if (!isLocal) return next(input);
        const workflowId = workflowExecution?.workflowId ?? '';
        countLocalStep(workflowId, 1);
        wakePollers();
        return next(input).finally(() => countLocalStep(workflowId, -1));
      },
    },
  });

  return { slots, interceptor };
}
