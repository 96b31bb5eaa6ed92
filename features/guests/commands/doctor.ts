import { failed, note, ok, type Result } from '../../../config/finding.ts';
import { messageOf } from '../../../values/text.ts';
import { outputOf } from '../adapters/workspace.ts';
import type { GuestSettings } from '../contract.ts';

export async function checkGuest({ adapter, confinement }: GuestSettings): Promise<Result> {
  try {
    if (!confinement.trusted) await outputOf(confinement, ['true']);
  } catch (error) {
    // An adapter with nothing to check may start no program, and so need no sandbox.
    return (adapter.check ? failed : note)(`${adapter.runtime}: ${messageOf(error)}`);
  }
  try {
    const found = `${adapter.runtime}: ${(await adapter.check?.(confinement)) ?? 'is configured, and has no check'}`;
    if (confinement.trusted) return note(`${found}. It is trusted, so it can read the signing key and the database.`);
    return ok(`${found}. Its programs are confined by bubblewrap.`);
  } catch (error) {
    return failed(
      `${adapter.runtime}: ${messageOf(error)}`,
      'Install it as docs/guides/guests.md says, or correct its path or guest.readable in the config.',
    );
  }
}
