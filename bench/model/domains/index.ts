// The tasks and their expected answers are model-written. The held-out ones measure only while nobody tunes the harness to them.
import type { Domain, Task } from '../task.ts';
import { airline } from './airline.ts';
import { airlineHeldOut } from './airline-held-out.ts';
import { airlineTasks } from './airline-tasks.ts';
import { hr } from './hr.ts';
import { hrHeldOut } from './hr-held-out.ts';
import { hrTasks } from './hr-tasks.ts';
import { rental } from './rental.ts';
import { rentalHeldOut } from './rental-held-out.ts';
import { rentalTasks } from './rental-tasks.ts';

export interface ListedTask extends Task {
  domain: string;
  set: 'tuning' | 'held-out';
}

export const DOMAINS: Domain[] = [rental, hr, airline];

function listed({ name: domain }: Domain, tuning: Task[], heldOut: Task[]): ListedTask[] {
  return [
    ...tuning.map((task) => ({ ...task, domain, set: 'tuning' as const })),
    ...heldOut.map((task) => ({ ...task, domain, set: 'held-out' as const })),
  ];
}

/** With their dates as of now. */
export function allTasks(): ListedTask[] {
  return [
    ...listed(rental, rentalTasks(), rentalHeldOut()),
    ...listed(hr, hrTasks(), hrHeldOut()),
    ...listed(airline, airlineTasks(), airlineHeldOut()),
  ];
}
