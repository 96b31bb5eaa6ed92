import type { ApiServices } from '../../api/context.ts';
import type { PhoneLine } from './phone-lines.ts';
import type { VoiceSettings } from './voice/settings.ts';
export interface PhoneServices extends ApiServices {
  phoneLines: Map<string, PhoneLine>;
  /** `calls` are those that this process holds. */
  voice?: VoiceSettings & { calls: Set<Promise<unknown>> };
}

export const isFull = ({ voice }: PhoneServices) => !voice || voice.calls.size >= voice.maxCalls;
