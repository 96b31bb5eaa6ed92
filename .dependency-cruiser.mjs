// Who may import whom. `npm run check` enforces it.
const BASE = ['values', 'grounding', 'privacy', 'core', 'resources'];
const STEPS = [...BASE, 'store', 'models', 'tools', 'memory', 'telemetry', 'activities'];
const HOST = [...STEPS, 'audit', 'config', 'api'];

const MAY_IMPORT = {
  values: [],
  grounding: ['values'],
  privacy: ['values'],
  core: ['values', 'grounding', 'privacy'],
  resources: BASE,
  workflows: ['core', 'resources'],
  store: BASE,
  models: BASE,
  tools: BASE,
  memory: [...BASE, 'store'],
  telemetry: [...BASE, 'store'],
  activities: STEPS,
  audit: STEPS,
  config: STEPS,
  api: HOST,
  features: [...HOST, 'client', 'cli', 'workers'],
  client: [...BASE, 'api', 'features'],
  workers: [...HOST, 'workflows', 'features', 'client'],
  cli: [...BASE, 'audit', 'config', 'client', 'workers', 'seeds'],
  testing: [...BASE, 'config', 'workers', 'client', 'features'],
  seeds: ['testing'],
};

/** Each of the kernel's folders may import those before it. */
const KERNEL = ['types', 'wording', 'events', 'session', 'prompt', 'fold', 'rules'];

/** A feature can be removed only with those that need it. */
const NEEDS = {
  a2a: 'documents',
  chat: 'forks',
  guests: 'evals',
  'public-catalog': 'documents',
  schedules: 'temporal',
  skills: 'evals',
  slack: 'scripts',
  webhooks: ['inputs', 'waits'],
};

const anyOf = (names) => `(${names.join('|')})`;
const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...Object.entries(MAY_IMPORT).map(([folder, allowed]) =>
      forbid(
        'layers',
        { path: `^${folder}/` },
        { path: `^${anyOf(Object.keys(MAY_IMPORT))}/`, pathNot: `^${anyOf([folder, ...allowed])}/` },
      ),
    ),
    ...KERNEL.map((folder, index) =>
      forbid(
        'kernel-layers',
        { path: `^core/(${folder}/|[^/]+$)` },
        { path: `^core/${anyOf(KERNEL)}/`, pathNot: `^core/${anyOf(KERNEL.slice(0, index + 1))}/` },
      ),
    ),
    forbid(
      'pure',
      { path: '^(values|grounding|core|resources)/' },
      { path: '@temporalio|^(?!crypto$|buffer$)[a-z_/]+$' },
    ),
    forbid('sandboxed', { path: '^(workflows|client)/' }, { dependencyTypes: ['core'] }),
    forbid(
      'bundled-alone',
      { path: '^features/temporal/(workflows/|run-agent)' },
      { pathNot: '@temporalio/workflow/|^features/temporal/(workflows/|contract)' },
    ),
    forbid('features-by-the-list', { path: '^(workers|client)/' }, { path: '^features/[^/]+/' }),
    forbid(
      'front-ends-only-in-commands',
      { path: '^features/', pathNot: '/commands/' },
      { path: '^(client|cli|workers)/' },
    ),
    forbid(
      'feature-on-feature',
      { path: '^features/([^/]+)/', pathNot: `^features/${anyOf(Object.keys(NEEDS))}/` },
      { path: '^features/[^/]+/', pathNot: '^features/$1/' },
    ),
    ...Object.entries(NEEDS).map(([feature, needed]) =>
      forbid(
        'feature-on-feature',
        { path: `^features/${feature}/` },
        { path: '^features/[^/]+/', pathNot: `^features/${anyOf([feature, needed].flat())}/` },
      ),
    ),
  ],
  // The parser reads no JSX, so the console's rule is in biome.json.
  options: {
    parser: 'swc',
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '^(\\.\\w|dist/|test/|bench/|console/|examples/)' },
  },
};
