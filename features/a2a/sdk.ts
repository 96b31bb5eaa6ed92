import { requirePeers } from '../../models/peers.ts';

export const requireA2aSdk = () => requirePeers('A2A', '@a2a-js/sdk');
