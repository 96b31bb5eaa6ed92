// Who is at the other end of each brokered conversation. It is the installation's secret: no tenant's query reaches it.
import type { Store } from '../../../store/index.ts';
import { getKnowledge, INSTALLATION, putKnowledge } from '../../../store/knowledge.ts';

export interface Side {
  tenant: string;
  contextId: string;
}

const keyOf = ({ tenant, contextId }: Side) => `${tenant}/${contextId}`;

export function brokerBook(store: Store) {
  const scope = store.scope(INSTALLATION);
  return {
    async introduce(one: Side, other: Side): Promise<void> {
      await putKnowledge(scope, 'broker', keyOf(one), other);
      await putKnowledge(scope, 'broker', keyOf(other), one);
    },
    opposite: (side: Side) => getKnowledge<Side>(scope, 'broker', keyOf(side)),
    /** `call` names the approved call that did it. */
    commit: (side: Side, call: string) => putKnowledge(scope, 'broker', `${keyOf(side)}/commit`, { call }),
    hasCommitted: async (side: Side) => Boolean(await getKnowledge(scope, 'broker', `${keyOf(side)}/commit`)),
  };
}
