import type { ConsoleFeature } from '../app/features.ts';
import { AutoApproval } from './page.tsx';

export const feature: ConsoleFeature = {
  gradeboardTabs: [{ path: 'auto-approval', name: 'Rules', page: AutoApproval }],
};
