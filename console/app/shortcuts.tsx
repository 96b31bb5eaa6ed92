import { Dialog } from '../ui/dialog.tsx';
import { CONFIRM_KEYS } from '../ui/typing.ts';
import type { Section } from './features.ts';

const ON_PAGES: Record<string, [keys: string, effect: string][]> = {
  Lists: [
    ['j', 'Next item'],
    ['k', 'Previous item'],
    ['/', 'Search'],
    ['Esc', 'Close the detail'],
    ['n', 'New session, in Sessions'],
  ],
  Review: [
    ['a', 'Go to Approve'],
    ['e', 'Edit the arguments'],
    ['r', 'Reject with a reason'],
    [CONFIRM_KEYS, 'Then approve, or send the form'],
  ],
};

export function Shortcuts({ sections, onClose }: { sections: Section[]; onClose(): void }) {
  const groups = { ...ON_PAGES, 'Go to': sections.map(({ name, hotkey }) => [`g ${hotkey}`, name]) };
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {Object.entries(groups).map(([group, shortcuts]) => (
        <section key={group} className="shortcuts">
          <h3>{group}</h3>
          {shortcuts.map(([keys = '', effect]) => (
            <p key={keys} className="row tight">
              <span className="grow">{effect}</span>
              {keys.split(' ').map((key, place) => (
                <kbd key={place === 0 ? 'first' : 'then'}>{key}</kbd>
              ))}
            </p>
          ))}
        </section>
      ))}
    </Dialog>
  );
}
