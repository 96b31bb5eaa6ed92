import { CACHED, claudeFields, claudeMessages } from './anthropic.ts';
import type { Dialect } from './dialect.ts';
import { geminiContents } from './gemini.ts';
import type { ModelSettings } from './settings.ts';

/** Claude or Gemini on Google Cloud, told apart by the model's name. */
export function vertexModel(settings: ModelSettings): Dialect {
  const { model, project, region } = settings;
  const pathOf = (publisher: string, method: string) =>
    `/v1/projects/${project}/locations/${region}/publishers/${publisher}/models/${encodeURIComponent(model).replace('%40', '@')}:${method}`;

  if (!model.startsWith('claude')) {
    return { ...geminiContents(settings), route: { path: pathOf('google', 'streamGenerateContent?alt=sse') } };
  }
  return {
    ...claudeMessages(settings),
    route: { path: pathOf('anthropic', 'streamRawPredict') },
    fields: (system, tools) => ({
      anthropic_version: 'vertex-2023-10-16',
      stream: true,
      ...claudeFields(settings, system, tools),
    }),
    lastEntryFields: { cache_control: CACHED },
  };
}
