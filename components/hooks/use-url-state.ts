import { useSearchParams } from "next/navigation";

/** Filters and selections live in the URL. An empty value removes its parameter. */
export function useUrlState<const Name extends string>(...names: Name[]) {
  const params = useSearchParams();
  const values = Object.fromEntries(names.map((name) => [name, params.get(name) ?? ""])) as Record<Name, string>;
  function set(changes: Partial<Record<Name, string>>) {
    const url = new URL(location.href);
    for (const [name, value] of Object.entries<string | undefined>(changes)) {
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
    }
    history.replaceState(null, "", url);
  }
  const clear = () => set(Object.fromEntries(names.map((name) => [name, ""])) as Record<Name, string>);
  return { values, set, clear, isSet: names.some((name) => values[name]) };
}
