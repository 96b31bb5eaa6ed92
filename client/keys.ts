import type { Page } from '../core/types/resources.ts';
import type { ApiKey, CreatedKey, NewKey } from '../resources/access.ts';
import type { PositionQuery } from '../resources/requests.ts';
import type { RequestOptions, Transport } from './http.ts';

export function keyMethods(http: Transport) {
  return {
    /** Only this answer has the `key`. */
    create: (body: NewKey, request?: RequestOptions) => http.post<CreatedKey>('/v1/keys', body, request),
    list: (query?: PositionQuery) => http.get<Page<ApiKey>>('/v1/keys', query),
    revoke: (id: string) => http.post<ApiKey>(`/v1/keys/${encodeURIComponent(id)}/revoke`, {}),
  };
}
