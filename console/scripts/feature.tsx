import type { ConsoleFeature } from '../app/features.ts';
import { BatchView } from './batch.tsx';
import { StepCode, TurnScripts } from './runs.tsx';
import './scripts.css';

export const feature: ConsoleFeature = { batchViews: [BatchView], stepActions: [StepCode], turnNotes: [TurnScripts] };
