import { Keyboard, LogOut, Monitor, Moon, Sun } from 'lucide-react';
import { useState } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { useAccount } from '../data/account.ts';
import { discard, useOutbox } from '../data/outbox.ts';
import { actAs, signOut } from '../data/sign-in.ts';
import { Button, IconButton } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { counted } from '../ui/format.ts';
import type { Section } from './features.ts';
import { Shortcuts } from './shortcuts.tsx';
import { chooseTheme, THEMES, theme } from './theme.ts';

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon };

export function AccountMenu({ sections }: { sections: Section[] }) {
  const account = useAccount();
  const { signIn, actor } = account;
  const unsent = useOutbox(account);
  const chosen = theme.useValue();
  const [open, setOpen] = useState<'shortcuts' | 'sign-out'>();
  const close = () => setOpen(undefined);
  const leave = () => discard(...unsent.map(({ id }) => id)).then(() => signOut(signIn, actor.keyId));
  useHotkeys('?', () => setOpen('shortcuts'), { useKey: true, ignoreModifiers: true });

  return (
    <section className="account" aria-label="Account">
      <label>
        <span className="muted">Acting as{signIn.tenant !== 'default' && `, in ${signIn.tenant}`}</span>
        <select
          value={actor.keyId}
          onChange={({ target }) => actAs(target.value)}
          disabled={signIn.actors.length === 1}
        >
          {signIn.actors.map(({ keyId, id, name = id, role }) => (
            <option key={keyId} value={keyId}>
              {name === role ? name : `${name} (${role})`}
            </option>
          ))}
        </select>
      </label>
      <div className="row tight">
        <IconButton
          icon={THEME_ICONS[chosen]}
          label={`Theme: ${chosen}`}
          onClick={() => chooseTheme(THEMES[THEMES.indexOf(chosen) + 1] ?? 'system')}
        />
        <IconButton
          icon={Keyboard}
          label="Keyboard shortcuts"
          className="wide-only"
          onClick={() => setOpen('shortcuts')}
        />
        <IconButton
          icon={LogOut}
          label="Sign out"
          onClick={() => (unsent.length > 0 ? setOpen('sign-out') : leave())}
        />
      </div>
      {open === 'shortcuts' && <Shortcuts sections={sections} onClose={close} />}
      {open === 'sign-out' && (
        <Dialog title="Sign out?" onClose={close}>
          <p>Signing out discards {counted(unsent.length, 'action')} that this device has not delivered.</p>
          <div className="row end">
            <Button look="danger" onClick={leave}>
              Discard and sign out
            </Button>
          </div>
        </Dialog>
      )}
    </section>
  );
}
