// Speech takes the path of any model call, except that it cannot be masked: it goes as it is, or not at all.

import { dayAccounts, unreadAccounts } from '../../../activities/accounts.ts';
import type { Services } from '../../../activities/step.ts';
import { type Amounts, dayOf, NOTHING, plus, type SpendMove, tidy } from '../../../core/types/budget.ts';
import type { Profile } from '../../../core/types/identity.ts';
import { ModelError } from '../../../core/types/model.ts';
import { originOf } from '../../../core/types/transcript.ts';
import type { Clearance } from '../../../models/routing.ts';
import type { Audio, Transcriber, Transcript } from '../../../models/transcription.ts';
import { chargeSpend, type SpendLimit, spendRows } from '../../../store/spend.ts';

/** What a transcriber with no price counts for against the default caps. */
const STAND_IN_USD_PER_MINUTE = 0.01;

/** A rule or a budget keeps the call from being made. The message is fit to show to the user. */
export class MediaWithheld extends Error {
  readonly code: 'not_configured' | 'federal_mode' | 'cannot_be_masked' | 'unpriced' | 'budget_exhausted';

  constructor(code: MediaWithheld['code'], message: string) {
    super(message);
    this.code = code;
  }
}

type Destination = Clearance & { model: { provider: string; model: string } };

/** The first of a purpose's models that may be sent what cannot be masked. Throws `MediaWithheld`. */
export function clearedFor<To extends Destination>(purpose: 'vision' | 'transcription' | 'speech', routes: To[]): To {
  const cleared = routes.find(({ refused, bypass }) => !refused && bypass);
  if (cleared) return cleared;
  const [first] = routes;
  if (!first) throw new MediaWithheld('not_configured', `No ${purpose} model is configured`);
  const name = originOf(first.model);
  if (first.refused) throw new MediaWithheld('federal_mode', `Federal mode does not allow ${name}`);
  const what = purpose === 'vision' ? 'Images' : 'Audio';
  throw new MediaWithheld('cannot_be_masked', `${what} cannot be masked, and ${name} may see only masked data`);
}

export function costOfSpeech(to: Transcriber, seconds: number): { usd: number; priced: boolean } {
  const usd = to.priceOf(seconds);
  return { usd: tidy(usd ?? (seconds / 60) * STAND_IN_USD_PER_MINUTE), priced: usd !== null };
}

type Speaker = Profile & { subjectId?: string };

/**
 * Reserves `cost` against the tenant's and the subject's day, and makes a call that no session's log accounts for.
 * Throws `MediaWithheld`.
 */
export async function meterOutside<Answer>(
  { store, agents }: Pick<Services, 'store' | 'agents'>,
  who: Speaker,
  cost: { usd: number; priced: boolean },
  call: () => Promise<Answer>,
): Promise<Answer> {
  const [scope, { spend }, day] = [store.scope(who.tenant), agents(who), dayOf(new Date())];
  if (!cost.priced && spend.capsMoney) throw new MediaWithheld('unpriced', 'The model has no price to keep a cap by');
  if (cost.usd === 0) return call();
  const reserved: Amounts = { ...NOTHING, usd: cost.usd };
  const move = (change: SpendMove, within?: SpendLimit[]) =>
    chargeSpend(scope, spendRows([change], who.subjectId, within));
  const reserve = (accounts: ReturnType<typeof unreadAccounts>) =>
    move(
      { day, used: reserved, held: NOTHING },
      accounts.map(({ party, caps }) => ({ day, party, max: { usd: caps.usd } })),
    );
  // Raises are read only if the configured caps refuse.
  const fits =
    (await reserve(unreadAccounts(spend, who.subjectId))) ||
    (await reserve(await dayAccounts(scope, spend, day, who.subjectId)));
  if (!fits) {
    throw new MediaWithheld('budget_exhausted', "Today's budget is used up");
  }
  return call().catch(async (error) => {
    if (error instanceof ModelError && error.unbilled) {
      await move({ day, used: plus(NOTHING, reserved, -1), held: NOTHING });
    }
    throw error;
  });
}

/** Transcribes speech that is not yet a session's input, as on a live call. Throws `MediaWithheld` or `ModelError`. */
export async function transcribeOutside(
  services: Pick<Services, 'store' | 'agents'>,
  who: Speaker,
  audio: Audio,
  signal: AbortSignal,
): Promise<Transcript & { model: string }> {
  const to = clearedFor('transcription', services.agents(who).inputModels.transcription);
  const transcript = await meterOutside(services, who, costOfSpeech(to, audio.seconds), () =>
    to.transcribe(audio, AbortSignal.any([signal, AbortSignal.timeout(to.timeoutMs)])),
  );
  return { ...transcript, model: originOf(to.model) };
}
