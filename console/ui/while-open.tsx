import { type ReactNode, use, useState } from 'react';
import { Blocked } from './controls.tsx';
import { Notice } from './states.tsx';

interface Props {
  /** What has happened that leaves the controls of no use, if anything has. */
  lost: ReactNode;
  /** Beside that notice. */
  action?: ReactNode;
  /** The controls hold something from an earlier visit. */
  wasBegun?: boolean;
  children: ReactNode;
}

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'nearest' });

/**
 * For controls that a live update can overtake. Once someone has begun to use them they stay, with their text and the
 * focus, but send nothing. The notice stands beside them, or else in their place.
 */
export function WhileOpen({ lost, action, wasBegun = false, children }: Props) {
  const [begun, setBegun] = useState(wasBegun);
  const blocked = use(Blocked) || Boolean(lost);
  const begin = () => setBegun(true);
  return (
    <>
      {(begun || !lost) && (
        <div className="stack" onFocusCapture={begin} onPointerDownCapture={begin}>
          <Blocked value={blocked}>{children}</Blocked>
        </div>
      )}
      {lost && (
        <div role={begun ? 'alert' : undefined} ref={begun ? reveal : undefined}>
          <Notice tone={begun ? 'warn' : 'plain'} action={action}>
            {lost}
          </Notice>
        </div>
      )}
    </>
  );
}

/** Whether this has been so at any time since the component appeared. */
export function useEver(now: boolean): boolean {
  const [ever, setEver] = useState(now);
  if (now && !ever) setEver(true);
  return ever || now;
}
