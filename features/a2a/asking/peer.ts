import { profileOf } from '../../../core/session/state.ts';
import type { ToolContext } from '../../../core/types/tool.ts';
import { hider } from '../../../tools/secrets.ts';
import { masked } from '../screen.ts';
import { speakerOf } from '../speaker.ts';
import { exchangeWith } from './exchange.ts';
import { linkTo } from './http-link.ts';
import type { PeerSettings } from './tools.ts';

/** What masks for the calling session's models. */
function masksOf(context: ToolContext) {
  const { step } = speakerOf(context);
  return step.store.journal.withSession(step.session, step.seq, (session) => ({
    detectors: step.agents(profileOf(session)).detectors,
    known: session.masks.dictionary.matcher,
  }));
}

export function exchangeWithPeer(context: ToolContext, name: string, peer: PeerSettings & { url: string }) {
  const { privacy, wait } = peer;
  return exchangeWith(context, {
    peer: name,
    waitMs: wait,
    hide: hider(peer.apiKey ? [peer.apiKey] : []),
    async connect() {
      return linkTo(peer, speakerOf(context).step.store.keyring.agentKey, context.signal);
    },
    async screen(said) {
      if (privacy === 'full') return said;
      const { detectors, known } = await masksOf(context);
      return masked(said, detectors, known);
    },
  });
}
