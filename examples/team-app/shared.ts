// What the app and its agents agree on.
import { z } from 'zod';

export const APP_URL = process.env.APP_URL ?? 'http://127.0.0.1:3000';
export const TASK_QUEUE = 'equipment';

export const item = z.enum(['monitor', 'keyboard', 'headset', 'laptop']);
export const delivery = z.enum(['office', 'home']);

export interface OrderRequest {
  userId: string;
  item: z.infer<typeof item>;
  delivery: z.infer<typeof delivery>;
}

export interface Order extends OrderRequest {
  number: string;
  status: 'placed' | 'shipped';
}
