import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

export const NO_CHROMIUM = 'No Chromium or Chrome was found on PATH or in BRIDLE_CHROMIUM';

export function findChromium(): string | undefined {
  const { BRIDLE_CHROMIUM, PATH = '' } = process.env;
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  return BRIDLE_CHROMIUM || [...onPath, ON_MACOS].find((path) => existsSync(path));
}
