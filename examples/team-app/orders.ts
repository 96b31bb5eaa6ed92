// The app's orders, and the activities that change them. A Map stands in for a database.
import type { Order, OrderRequest } from './shared.ts';

const orders = new Map<string, Order>();

export const ordersOf = (userId: string) => [...orders.values()].filter((order) => order.userId === userId);

export const activities = {
  /** Temporal may run an activity twice, so one `key` makes one order. */
  async createOrder(key: string, request: OrderRequest): Promise<Order> {
    const order = orders.get(key) ?? { ...request, number: `EQ-${1001 + orders.size}`, status: 'placed' };
    orders.set(key, order);
    return order;
  },

  async shipOrder(key: string, order: Order): Promise<Order> {
    const shipped: Order = { ...order, status: 'shipped' };
    orders.set(key, shipped);
    return shipped;
  },
};
