import { recall, remember } from './preferences.ts';
import { Store } from './store.ts';

export type ThemeChoice = 'system' | 'light' | 'dark';

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const recalled = recall('theme');

export const themeChoice = new Store<ThemeChoice>(
  recalled === 'light' || recalled === 'dark' ? recalled : 'system',
);

function apply(): void {
  const choice = themeChoice.value;
  const isDark = choice === 'system' ? systemIsDark.matches : choice === 'dark';
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
}

export function chooseTheme(choice: ThemeChoice): void {
  remember('theme', choice === 'system' ? null : choice);
  themeChoice.set(choice);
  apply();
}

systemIsDark.addEventListener('change', apply);
apply();
