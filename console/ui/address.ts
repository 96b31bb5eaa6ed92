import { useLocation, useSearch } from 'wouter';

type Changes = Record<string, string | undefined>;

/** Filters and selections live in the address, so that any view can be linked to. An empty value removes its name. */
export function useAddress() {
  const [path, navigate] = useLocation();
  // wouter's own copy is decoded once already, which would lose a value's "%" or "&".
  useSearch();
  const params = new URLSearchParams(location.search);

  function href(changes: Changes = {}, to = path): string {
    const entries = Object.entries({ ...Object.fromEntries(params), ...changes });
    const search = new URLSearchParams(entries.filter((entry): entry is [string, string] => Boolean(entry[1])));
    return search.size > 0 ? `${to}?${search}` : to;
  }

  return {
    href,
    navigate,
    get: (name: string) => params.get(name) ?? undefined,
    oneOf: <Value extends string>(name: string, values: readonly Value[]) =>
      values.find((value) => value === params.get(name)),
    set: (changes: Changes) => navigate(href(changes), { replace: true }),
  };
}
