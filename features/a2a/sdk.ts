import { requirePeers } from '../../values/peers.ts';

export const requireA2aSdk = () => requirePeers('A2A', '@a2a-js/sdk');
