import { CircleCheck } from 'lucide-react';
import { observable } from '../data/observable.ts';

const SHOWN_MS = 4000;

const shown = observable('');
let hide: ReturnType<typeof setTimeout> | undefined;

/** Confirms something whose result has left the screen. */
export function toast(message: string): void {
  shown.set(message);
  clearTimeout(hide);
  hide = setTimeout(() => shown.set(''), SHOWN_MS);
}

export function Toasts() {
  const message = shown.useValue();
  return (
    <div aria-live="polite">
      {message && (
        <p className="toast">
          <CircleCheck aria-hidden /> {message}
        </p>
      )}
    </div>
  );
}
