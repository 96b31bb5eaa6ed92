// Where each provider is, and who the caller is to it, from a model's options and then from the environment.
import type { GoogleAuth } from 'google-auth-library';
import { type Access, httpUrl, secretsIn } from './access.ts';
import { isInstalled } from './peers.ts';
import type { GivenSettings, Refuse } from './settings.ts';

type Resolved = Access & Pick<GivenSettings, 'region' | 'project'>;

const MAKERS = {
  anthropic: { key: 'ANTHROPIC_API_KEY', address: 'ANTHROPIC_BASE_URL', usual: 'https://api.anthropic.com' },
  openai: { key: 'OPENAI_API_KEY', address: 'OPENAI_BASE_URL', usual: 'https://api.openai.com/v1' },
  gemini: {
    key: 'GEMINI_API_KEY',
    address: 'GOOGLE_GEMINI_BASE_URL',
    usual: 'https://generativelanguage.googleapis.com',
  },
};

const fromEnvironment = (name: string) => process.env[name]?.trim() || undefined;

function requirePackage(name: string, { provider }: GivenSettings, refuse: Refuse): void {
  if (!isInstalled(name)) refuse('provider', `${provider} needs \`npm install ${name}\``);
}

function addressOf({ baseUrl }: GivenSettings, variable: string, usual: string, refuse: Refuse): string {
  const address = baseUrl ?? fromEnvironment(variable);
  if (address && !httpUrl.safeParse(address).success)
    refuse('baseUrl', `${variable} is not an http:// or https:// URL`);
  return address ?? usual;
}

/** The variables that the makers' SDKs turn into headers. */
export function headersFromEnvironment(maker: 'ANTHROPIC' | 'OPENAI'): Record<string, string | undefined> {
  const lines = fromEnvironment(`${maker}_CUSTOM_HEADERS`)?.matchAll(/^([^:\n]+):(.*)$/gm) ?? [];
  const custom = Object.fromEntries([...lines].map(([, name = '', value = '']) => [name.trim(), value.trim()]));
  if (maker === 'ANTHROPIC') {
    const token = fromEnvironment('ANTHROPIC_AUTH_TOKEN');
    return { authorization: token && `Bearer ${token}`, ...custom };
  }
  const [organization, project] = ['OPENAI_ORG_ID', 'OPENAI_PROJECT_ID'].map(fromEnvironment);
  return { 'openai-organization': organization, 'openai-project': project, ...custom };
}

/** With no key, token or `credentials`, the SDK asks AWS's credential chain. */
function bedrock(settings: GivenSettings, refuse: Refuse): Resolved {
  requirePackage('@anthropic-ai/bedrock-sdk', settings, refuse);
  // A default would send data to a region that nobody chose.
  const region = settings.region ?? fromEnvironment('AWS_REGION') ?? fromEnvironment('AWS_DEFAULT_REGION');
  if (!region) refuse('region', 'no region for bedrock: set AWS_REGION or pass region');
  else if (!/^[a-z]+(-[a-z]+)+-\d+$/.test(region)) refuse('region', "expected an AWS region, such as 'us-east-1'");

  const usual = `https://bedrock-runtime.${region}.amazonaws.com`;
  const baseUrl = addressOf(settings, 'ANTHROPIC_BEDROCK_BASE_URL', usual, refuse);
  const { apiKey, token, credentials } = settings;
  if (credentials && (apiKey || token))
    refuse('credentials', `pass ${token ? 'token' : 'apiKey'} or credentials, not both`);
  return { baseUrl, region, apiKey: credentials ? undefined : apiKey || fromEnvironment('AWS_BEARER_TOKEN_BEDROCK') };
}

/** Google's Application Default Credentials. The library keeps a token until it is about to expire. */
function googleToken(projectId: string | undefined): () => Promise<string> {
  let auth: GoogleAuth | undefined;
  return async () => {
    const library = await import('google-auth-library');
    auth ??= new library.GoogleAuth({ projectId, scopes: 'https://www.googleapis.com/auth/cloud-platform' });
    return (await auth.getAccessToken()) ?? '';
  };
}

function vertexHost(region: string | undefined): string {
  if (region === 'global') return 'aiplatform';
  return region === 'us' || region === 'eu' ? `aiplatform.${region}.rep` : `${region}-aiplatform`;
}

function vertex(settings: GivenSettings, refuse: Refuse): Resolved {
  const project = settings.project ?? fromEnvironment('GOOGLE_CLOUD_PROJECT');
  if (!project) refuse('project', 'no project for vertex: set GOOGLE_CLOUD_PROJECT or pass project');
  else if (!/^[a-z\d][a-z\d.:-]*$/.test(project)) refuse('project', "expected a project's id or number");
  const region = settings.region ?? fromEnvironment('GOOGLE_CLOUD_LOCATION');
  if (!region) refuse('region', 'no region for vertex: set GOOGLE_CLOUD_LOCATION or pass region');
  else if (!/^[a-z][a-z\d-]+$/.test(region))
    refuse('region', "expected a location, such as 'europe-west1' or 'global'");

  if (settings.apiKey) refuse('apiKey', "vertex takes Google's default credentials, or token");
  if (!settings.token) requirePackage('google-auth-library', settings, refuse);
  const baseUrl = settings.baseUrl ?? `https://${vertexHost(region)}.googleapis.com`;
  return { baseUrl, project, region, token: settings.token ?? googleToken(project) };
}

export function resolveProvider(settings: GivenSettings, refuse: Refuse): Resolved {
  const { provider, baseUrl, token, headers = {} } = settings;
  if (settings.apiKey && token) refuse('token', 'pass apiKey or token, not both');
  if (settings.credentials && provider !== 'bedrock') refuse('credentials', 'only bedrock takes this');
  if (settings.project && provider !== 'vertex') refuse('project', 'only vertex takes this');
  if (provider === 'bedrock') return bedrock(settings, refuse);
  if (provider === 'vertex') return vertex(settings, refuse);
  if (settings.region) refuse('region', 'only bedrock and vertex take this');

  if (provider === 'openai-compatible') {
    if (!baseUrl) refuse('baseUrl', `required for ${provider}, such as 'http://localhost:11434/v1'`);
    return { baseUrl: baseUrl ?? '', apiKey: settings.apiKey || undefined };
  }
  const { key, address, usual } = MAKERS[provider];
  // Azure's `api-key` header replaces the provider's key. A gateway's own key may be needed beside that key.
  const hasAzureKey = Object.keys(headers).some((name) => name.toLowerCase() === 'api-key');
  const apiKey = settings.apiKey || (hasAzureKey ? undefined : fromEnvironment(key));
  const hasOtherKey =
    token ||
    secretsIn(Object.entries(headers)).length > 0 ||
    (provider === 'anthropic' && fromEnvironment('ANTHROPIC_AUTH_TOKEN'));
  if (!apiKey && !hasOtherKey) refuse('apiKey', `no key for ${provider}: set ${key} or pass apiKey`);
  return { baseUrl: addressOf(settings, address, usual, refuse), apiKey };
}
