import type { Page } from '../core/types/resources.ts';
import type {
  ActorView,
  ArchiveSearch,
  CareerChange,
  CloseSummary,
  ManagedActor,
  OwnActor,
  Preferences,
} from '../resources/actors.ts';
import type { Transport } from './http.ts';

export function actorMethods(http: Transport) {
  const actor = (id: string) => `/v1/actors/${encodeURIComponent(id)}`;
  return {
    own: () => http.get<OwnActor>('/v1/me/memory'),
    /** Replaces all of your own. */
    setPreferences: (preferences: Preferences) => http.post<OwnActor>('/v1/me/preferences', { preferences }),
    search: (body: ArchiveSearch) => http.post<Page<CloseSummary>>('/v1/me/memory/search', body),
    /** `view` says how much you are shown. */
    get: (id: string) => http.get<ActorView>(actor(id)),
    setCareer: (id: string, body: CareerChange) => http.post<ManagedActor>(`${actor(id)}/career`, body),
  };
}
