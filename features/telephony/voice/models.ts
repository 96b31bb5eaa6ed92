// A call's speech, on the path of any model call.

import type { Agent } from '../../../activities/agents.ts';
import type { Services } from '../../../activities/step.ts';
import { tidy } from '../../../core/types/budget.ts';
import type { Profile } from '../../../core/types/identity.ts';
import type { Synthesizer } from '../../../models/synthesis.ts';
import { messageOf } from '../../../values/text.ts';
import { withinTime } from '../../../values/time.ts';
import { encodePcm, joined, resampler, wavOf } from './audio.ts';
import type { CallPort } from './conversation.ts';
import { clearedFor, MediaWithheld, meterOutside, transcribeOutside } from './metering.ts';
import type { VoiceSettings } from './settings.ts';

/** What a speech model with no price counts for against the default caps. */
const STAND_IN_USD_PER_CHARACTER = 30 / 1e6;
const TRANSCRIBE_WITHIN_MS = 20_000;

const REMEDIES: Partial<Record<MediaWithheld['code'], string>> = {
  cannot_be_masked: ". A call needs endpoints with privacy: 'full', and a privacy.mode other than proxy_required",
};

function cleared<To>(purpose: 'transcription' | 'speech', choose: () => To): To {
  try {
    return choose();
  } catch (error) {
    const { code } = error as MediaWithheld;
    throw new MediaWithheld(code, `models.${purpose}: ${messageOf(error)}${REMEDIES[code] ?? ''}`);
  }
}

/** Throws `MediaWithheld` unless the agent may both hear and speak. */
export function voiceModelsOf({ inputModels, spend }: Pick<Agent, 'inputModels' | 'spend'>) {
  const transcription = cleared('transcription', () => clearedFor('transcription', inputModels.transcription));
  const speech = cleared('speech', () => clearedFor('speech', inputModels.speech));
  const unpriced = transcription.priceOf(1) === null ? 'transcription' : speech.priceOf('') === null && 'speech';
  if (unpriced && spend.capsMoney)
    throw new MediaWithheld('unpriced', `models.${unpriced}: a cap on money needs its price`);
  return { transcription, speech };
}

/** The audio of the config's own words, so that a stranger's call costs no synthesis. */
const promptAudio = new WeakMap<Synthesizer, Map<string, Int16Array>>();

function promptsOf(speech: Synthesizer): Map<string, Int16Array> {
  const prompts = promptAudio.get(speech) ?? new Map();
  promptAudio.set(speech, prompts);
  return prompts;
}

function isPrompt({ prompts, disclosures }: VoiceSettings, text: string): boolean {
  const fixed = [...Object.values(prompts), ...Object.values(disclosures).map((each) => each.text)];
  return fixed.includes(text);
}

/** Both are charged to the tenant's day and, given one, the subject's. */
export function speechFor(
  services: Services,
  settings: VoiceSettings,
  who: Profile & { subjectId?: string },
  rate: number,
): Pick<CallPort, 'synthesize' | 'transcribe'> {
  const { speech } = voiceModelsOf(services.agents(who));
  return {
    async transcribe(samples) {
      const audio = {
        content: wavOf(encodePcm(samples), 'pcm', rate),
        mediaType: 'audio/wav',
        seconds: samples.length / rate,
      };
      const { text, model, confidence } = await withinTime(TRANSCRIBE_WITHIN_MS, (late) =>
        transcribeOutside(services, who, audio, late),
      );
      return { text, model, confidence };
    },

    async synthesize(text, onSamples, signal) {
      const prompts = promptsOf(speech);
      const known = prompts.get(`${rate} ${text}`);
      if (known) return onSamples(known);
      const usd = speech.priceOf(text);
      const cost = { usd: tidy(usd ?? text.length * STAND_IN_USD_PER_CHARACTER), priced: usd !== null };
      const [convert, chunks] = [resampler(speech.sampleRate, rate), [] as Int16Array[]];
      const pass = (samples: Int16Array) => {
        const converted = convert(samples);
        chunks.push(converted);
        onSamples(converted);
      };
      const attempt = () =>
        meterOutside(services, who, cost, () =>
          withinTime(speech.timeoutMs, (late) => speech.synthesize(text, pass, AbortSignal.any([signal, late]))),
        );
      await attempt().catch((error) => {
        if (signal.aborted || chunks.length > 0) throw error;
        return attempt();
      });
      if (isPrompt(settings, text)) prompts.set(`${rate} ${text}`, joined(chunks));
    },
  };
}
