import type { Page } from '../core/types/resources.ts';
import type {
  NewSkill,
  SkillDecision,
  SkillDemotion,
  SkillDetail,
  SkillEvaluationRequest,
  SkillSummary,
  SkillVersion,
} from '../features/skills/views.ts';
import type { RequestOptions, Transport } from './http.ts';

export function skillMethods(http: Transport) {
  const skill = (name: string) => `/v1/skills/${encodeURIComponent(name)}`;
  const versionOf = (name: string, version: number) => `${skill(name)}/versions/${version}`;
  return {
    list: () => http.get<Page<SkillSummary>>('/v1/skills'),
    get: (name: string) => http.get<SkillDetail>(skill(name)),
    version: (name: string, version: number) => http.get<SkillVersion>(versionOf(name, version)),
    propose: (body: NewSkill, request?: RequestOptions) => http.post<SkillVersion>('/v1/skills', body, request),
    /** Without `wait`, read `version` until its status is no longer `evaluating`. */
    evaluate: (name: string, version: number, body: SkillEvaluationRequest = {}, request?: RequestOptions) =>
      http.post<SkillVersion>(`${versionOf(name, version)}/evaluate`, body, request),
    decide: (name: string, version: number, body: SkillDecision, request?: RequestOptions) =>
      http.post<SkillVersion>(`${versionOf(name, version)}/decision`, body, request),
    promote: (name: string, version: number, request?: RequestOptions) =>
      http.post<SkillVersion>(`${versionOf(name, version)}/promote`, {}, request),
    demote: (name: string, version: number, body: SkillDemotion, request?: RequestOptions) =>
      http.post<SkillVersion>(`${versionOf(name, version)}/demote`, body, request),
  };
}
