import { observable } from '../data/observable.ts';
import { moment, span } from './format.ts';

const MINUTE = 60_000;

const clock = observable(Date.now());
setInterval(() => document.hidden || clock.set(Date.now()), 1000);

export const useNow = clock.useValue;

export function Ago({ at }: { at: string }) {
  const elapsed = useNow() - Date.parse(at);
  return (
    <time dateTime={at} title={moment(at)}>
      {elapsed < MINUTE ? 'just now' : `${span(elapsed, 1)} ago`}
    </time>
  );
}

export function Countdown({ to }: { to: string }) {
  const left = Date.parse(to) - useNow();
  return (
    <time dateTime={to} title={moment(to)} className={left < 60 * MINUTE ? 'urgent' : undefined}>
      {left < 1000 ? 'expired' : `expires in ${span(left, left < 60 * MINUTE ? 1 : 2)}`}
    </time>
  );
}
