// Makes a client's methods from routes: their types from the schemas, and their code from the build's route table.
import type { Call, RouteEntry } from '../api/route-calls.ts';
import type * as features from '../features/index.ts';
import type { Query, RequestOptions, Transport } from './http.ts';

type ListedFeature = (typeof features)[keyof typeof features];
type Loaded<Feature, Member extends string> = Feature extends { [Key in Member]?: () => Promise<infer Module> }
  ? Module
  : never;

export type FeatureRoute = Loaded<ListedFeature, 'routes'>['routes'][number];
export type FeatureShortcuts = Intersection<Loaded<ListedFeature, 'client'>>;

type Intersection<Modules> = (
  Modules extends { shortcuts(derived: never): infer Made }
    ? (made: Made) => void
    : never
) extends (made: infer All) => void
  ? All
  : never;

interface RouteType {
  name: string | null;
  call?: Call;
}

/** Leaves out the routes that have no name, and the placeholder of a feature that has no routes. */
type Named<Route extends RouteType> = Route extends { name: infer Name extends string }
  ? Route & { name: Name }
  : never;
type GroupOf<Name> = Name extends `${infer Group}.${string}` ? Group : Name;

type Method<Route extends RouteType, Of extends Call = NonNullable<Route['call']>> = Of['keyed'] extends true
  ? (...args: [...Of['args'], request?: RequestOptions]) => Promise<Of['result']>
  : (...args: Of['args']) => Promise<Of['result']>;

/** The route named `keys.list` gives `{ keys: { list } }`, and the one named `me` gives `{ me }`. */
export type MethodsOf<Routes extends RouteType> = {
  [Group in GroupOf<Named<Routes>['name']> & string]: Group extends Named<Routes>['name']
    ? Method<Extract<Routes, { name: Group }>>
    : { [Route in Routes as Route['name'] extends `${Group}.${infer Name}` ? Name : never]: Method<Route> };
};

export function methodsOf<Routes extends RouteType>(
  table: Record<string, RouteEntry>,
  http: Requests,
): MethodsOf<Routes> {
  const methods: Record<string, object> = {};
  for (const [fullName, entry] of Object.entries(table)) {
    const [group = '', name] = fullName.split('.');
    const method = (...args: unknown[]) => request(http, entry, args);
    methods[group] = name ? { ...methods[group], [name]: method } : method;
  }
  return methods as MethodsOf<Routes>;
}

type Requests = Pick<Transport, 'get' | 'post'>;

function request(http: Requests, { method, path, hasInput, keyed }: RouteEntry, args: unknown[]): Promise<unknown> {
  const filled = path.replace(/:\w+/g, () => encodeURIComponent(String(args.shift())));
  const input = (hasInput ? args.shift() : undefined) ?? {};
  if (method === 'GET') return http.get(filled, input as Query);
  return http.post(filled, input, keyed ? (args[0] as RequestOptions | undefined) : undefined);
}

type Replaced<Base, Layer> = {
  [Name in keyof Base | keyof Layer]: Name extends keyof Layer ? Layer[Name] : Base[Name & keyof Base];
};

export type Overlaid<Base, Layer> = {
  [Group in keyof Base | keyof Layer]: Group extends keyof Layer
    ? Group extends keyof Base
      ? Replaced<Base[Group], Layer[Group]>
      : Layer[Group]
    : Base[Group & keyof Base];
};

/** Adds each layer's methods to their groups, in place of any with the same name. */
export function overlaid(base: object, layers: object[]): object {
  const groups: Record<string, object> = { ...base };
  for (const [group, methods] of layers.flatMap((layer) => Object.entries(layer)))
    groups[group] = typeof methods === 'function' ? methods : { ...groups[group], ...methods };
  return groups;
}
