import type { ConsoleFeature } from '../app/features.ts';
import { ForkFromHere } from './fork-from-here.tsx';

export const feature: ConsoleFeature = { stepActions: [ForkFromHere] };
