import { observable } from '../data/observable.ts';

export const THEMES = ['system', 'light', 'dark'] as const;
type Theme = (typeof THEMES)[number];

const KEY = 'bridle.theme';

export const theme = observable<Theme>('system');

export function chooseTheme(chosen: Theme): void {
  localStorage.setItem(KEY, chosen);
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}

export const restoreTheme = () => chooseTheme(THEMES.find((each) => each === localStorage.getItem(KEY)) ?? 'system');
