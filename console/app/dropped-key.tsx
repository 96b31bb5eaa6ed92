import { lastEnding, noteEnding } from '../data/sign-in.ts';
import { Button } from '../ui/controls.tsx';
import { Notice } from '../ui/states.tsx';

/** Says why the sign-in has lost one of its keys, since the tab may now act as another. */
export function DroppedKey() {
  const ending = lastEnding.useValue();
  return (
    ending && (
      <div className="padded" role="status">
        <Notice tone="warn" action={<Button onClick={() => noteEnding(null)}>Dismiss</Button>}>
          {ending}
        </Notice>
      </div>
    )
  );
}
