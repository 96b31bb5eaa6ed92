import { type MouseEvent, type ReactNode, use } from 'react';
import type { Role } from '../../core/types/identity.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { useOnline } from '../data/connection.ts';
import { actAs, type Persona } from '../data/sign-in.ts';
import { Blocked, Button } from './controls.tsx';
import { Notice } from './states.tsx';

/** Offers the first other actor of this sign-in that fits, if there is one. */
export function SwitchActor({ to }: { to(actor: Persona): boolean }) {
  const { signIn, actor } = useAccount();
  const other = signIn.actors.find((each) => each.keyId !== actor.keyId && to(each));
  return other && <Button onClick={() => actAs(other.keyId)}>Act as {other.id}</Button>;
}

/** Shows its children to an actor with one of the roles, and tells any other what is lacking. */
export function NeedsRole({ of, to, children }: { of: Role[]; to: string; children?: ReactNode }) {
  const { actor } = useAccount();
  if (hasRole(actor, of)) return children;
  return (
    <Notice action={<SwitchActor to={(other) => hasRole(other, of)} />}>
      {to} needs the role {of.join(' or ')}.
    </Notice>
  );
}

/** The first half of a double click may have brought the next item up, with its button in the same place. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target as Element).closest('button')) return;
  event.preventDefault();
  event.stopPropagation();
}

/** For what must never be queued. The controls keep their text and the focus. */
export function NeedsConnection({ to, children }: { to: string; children: ReactNode }) {
  const online = useOnline();
  const blocked = use(Blocked) || !online;
  return (
    <fieldset className="stack" onClickCapture={ignoreSecondClick}>
      {!online && <Notice tone="warn">{to} needs a connection, and is never queued.</Notice>}
      <Blocked value={blocked}>{children}</Blocked>
    </fieldset>
  );
}
