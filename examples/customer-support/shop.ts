// A stand-in for your own order system. Its data is made up, and is lost when the process ends.

const orders = [
  { orderId: 'A-1001', customerId: 'customer-1', item: 'Desk lamp', cents: 1800, status: 'arrived broken' },
  { orderId: 'A-1002', customerId: 'customer-1', item: 'Office chair', cents: 24900, status: 'lost in transit' },
  { orderId: 'A-1003', customerId: 'customer-2', item: 'Bookshelf', cents: 8900, status: 'delivered' },
];

/** By idempotency key, so that a second attempt at one refund pays nothing more. */
export const refunds = new Map<string, { orderId: string; cents: number }>();

export function findOrder(customerId: string, orderId: string) {
  const order = orders.find((each) => each.customerId === customerId && each.orderId === orderId);
  if (!order) throw new Error(`This customer has no order ${orderId}`);
  const earlier = [...refunds.values()].filter((each) => each.orderId === orderId);
  return { ...order, refundedCents: earlier.reduce((sum, { cents }) => sum + cents, 0) };
}
