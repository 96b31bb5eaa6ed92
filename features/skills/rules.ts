import { z } from 'zod';
import { builtIn } from '../../core/rules/built-ins.ts';
import type { FeatureRules } from '../../core/session/rulebook.ts';
import { slice } from '../../core/session/rulebook.ts';
import { manifestOf } from '../../core/session/state.ts';
import { clip } from '../../values/text.ts';
import type { SkillRef } from './bundle.ts';
import type { ComposedSkills } from './compose.ts';
import { MAIN_FILE } from './compose.ts';
import { firstMatch } from './patterns.ts';

declare module '../../core/session/manifest.ts' {
  interface AgentDescription {
    /** Only if a bundle is loaded. */
    skills?: ComposedSkills;
  }
}

/** By turn, the bundles that it loaded. */
export const loadedIn = slice('skills', () => new Map<string, SkillRef[]>());

const readSkill = builtIn(
  'read_skill',
  'Read a file of one of your skills.',
  z.object({ skill: z.string(), path: z.string().default(MAIN_FILE) }),
  (session, { skill, path }) => {
    const files = manifestOf(session).skills?.files ?? {};
    const text = files[`${skill}/${path.replace(/^\.\//, '')}`];
    if (text !== undefined) return { ok: true, text: text || '(The file is empty.)' };
    return { ok: false, text: clip(`There is no such file. There are: ${Object.keys(files).join(', ')}`, 4000) };
  },
  { suits: ({ skills }) => Object.keys(skills?.files ?? {}).length > 0, evidence: 'tool_result' },
);

export const rules: FeatureRules = {
  folds: {
    'agent.context_primed'(session, { data: { turnId } }) {
      const { skills } = manifestOf(session);
      if (skills) loadedIn(session).set(turnId, skills.loaded);
    },
  },
  builtIns: [readSkill],
  overlayOf: ({ skills }) =>
    skills && {
      parts: skills.loaded,
      prompt: skills.prompt,
      caps: skills.caps,
      objection: (side, text) => firstMatch(skills.guardrails[side], text)?.reason,
    },
};
