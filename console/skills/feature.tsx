import type { ConsoleFeature } from '../app/features.ts';
import { Skills } from './skills.tsx';

export const feature: ConsoleFeature = { gradeboardTabs: [{ path: 'skills', name: 'Skills', page: Skills }] };
