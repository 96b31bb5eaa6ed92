/** English, Spanish, French, German, Portuguese, Italian, Dutch and Russian. */
const NAMES = [
  'january jan enero janvier januar janeiro gennaio januari января',
  'february feb febrero février februar fevereiro febbraio februari февраля',
  'march mar marzo mars märz março maart марта',
  'april apr abril avril aprile апреля',
  'may mayo mai maio maggio mei мая',
  'june jun junio juin juni junho giugno июня',
  'july jul julio juillet juli julho luglio июля',
  'august aug agosto août augustus августа',
  'september sep sept septiembre septembre setembro settembre сентября',
  'october oct octubre octobre oktober outubro ottobre октября',
  'november nov noviembre novembre novembro ноября',
  'december dec diciembre décembre dezember dezembro dicembre декабря',
];

export const MONTHS = new Map(NAMES.flatMap((names, index) => names.split(' ').map((name) => [name, index + 1])));
