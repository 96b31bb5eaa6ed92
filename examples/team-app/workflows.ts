// An ordinary Temporal workflow, which knows nothing of Bridle.
import { proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { activities } from './orders.ts';
import type { Order, OrderRequest } from './shared.ts';

const { createOrder, shipOrder } = proxyActivities<typeof activities>({ startToCloseTimeout: '1m' });

export async function placeOrder(request: OrderRequest): Promise<Order> {
  const { workflowId } = workflowInfo();
  return shipOrder(workflowId, await createOrder(workflowId, request));
}
