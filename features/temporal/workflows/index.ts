export { bridleActivity } from './activity.ts';
export { bridleTurn } from './turn.ts';
