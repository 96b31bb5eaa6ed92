// Words that mark a figure as rounded. They only let more figures pass, so a missing one costs just a correction.

import type { Rounding } from '../values/decimal.ts';
import { ALPHANUMERIC } from './characters.ts';

const HEDGES: Record<Rounding['direction'], { before: string; after: string }> = {
  nearest: {
    before: `~|≈|about|around|approx|approximately|roughly|nearly|almost|circa|ca|close to|some|an estimated|rounds? to|
rounded to|environ|près de|presque|etwa|rund|ungefähr|knapp|gut|fast|aproximadamente|aprox|unos|unas|casi|quase|quasi|
cerca de|alrededor de|em torno de|uns|ongeveer|zo'n|bijna|cirka|ungefär|omkring|noin|około|ok|prawie|přibližně|asi|zhruba|
približne|približno|oko|körülbelül|kb|aproximativ|yaklaşık|sekitar|kira-kira|khoảng|gần|takriban|περίπου|около|примерно|
приблизительно|почти|близько|приблизно|майже|حوالي|نحو|حدود|تقریباً|כ|בערך|लगभग|करीब|প্রায়|ประมาณ|約|约|およそ|近|약`,
    after: 'or so|-?ish|approx|rounded|environ|circa|aprox|civarı|تقريب|ほど|程度|前後|くらい|ぐらい|左右|정도|가량',
  },
  down: {
    before: `>|over|above|more than|at least|über|mehr als|plus de|más de|mais de|più di|oltre|meer dan|ruim|över|yli|
ponad|přes|více než|peste|lebih dari|hơn|более|больше|свыше|понад|أكثر من|بیش از|מעל|超过|超過`,
    after: "\\+|以上|넘|이상|से (?:अधिक|ज़्यादा)|'?[dt][ae]n fazla",
  },
  up: {
    before: `<|under|below|less than|fewer than|nearly|almost|unter|weniger als|knapp|fast|moins de|presque|menos de|casi|
quase|quasi|meno di|minder dan|bijna|alle|poniżej|prawie|méně než|kurang dari|dưới|менее|меньше|почти|менше|أقل من|不到`,
    after: "未満|弱|미만|से कम|'?[dt][ae]n az",
  },
};

const PATTERNS = Object.entries(HEDGES).map(([direction, { before, after }]) => ({
  direction: direction as Rounding['direction'],
  before: new RegExp(`(?:(?<![${ALPHANUMERIC}])|(?=[~≈]))(?:${before.replaceAll('\n', '')})[\\s*_\`.-]*$`, 'i'),
  after: new RegExp(`^[\\s*(]*(?:${after})`, 'i'),
}));

/** The ways in which the words on either side of a figure allow it to be rounded. */
export function hedgesAround(before: string, after: string): Rounding['direction'][] {
  return PATTERNS.filter((each) => each.before.test(before) || each.after.test(after)).map(
    ({ direction }) => direction,
  );
}
