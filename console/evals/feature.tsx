import { Gauge } from 'lucide-react';
import type { ConsoleFeature } from '../app/features.ts';
import { GradeboardPage } from './page.tsx';

export const feature: ConsoleFeature = {
  sections: [{ path: '/gradeboard', name: 'Gradeboard', hotkey: 'g', icon: Gauge, page: GradeboardPage }],
};
