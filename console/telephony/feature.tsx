import type { ConsoleFeature } from '../app/features.ts';
import { Scroller } from '../ui/layout.tsx';
import { CallLink, CallPage } from './page.tsx';
import { CallTranscript } from './transcript.tsx';

export const feature: ConsoleFeature = {
  sessionPages: [{ path: 'call', link: CallLink, page: CallPage }],
  sessionTabs: [
    {
      path: 'call',
      isFor: (session) => session.entryChannel === 'voice' && !session.parentSessionId && !session.previousSessionId,
      page: ({ id }) => (
        <Scroller label="Call">
          <CallTranscript sessionId={id} />
        </Scroller>
      ),
    },
  ],
};
