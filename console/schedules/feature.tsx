import { CalendarClock } from 'lucide-react';
import type { ConsoleFeature } from '../app/features.ts';
import { SchedulesPage } from './page.tsx';

export const feature: ConsoleFeature = {
  sections: [{ path: '/schedules', name: 'Schedules', hotkey: 'c', icon: CalendarClock, page: SchedulesPage }],
};
