import { useEffect, useState } from "preact/hooks";

const PARTS = ["run", "tab", "task", "attempt", "call"] as const;

/** Where the user is. It is kept in the address, so that reload, back and bookmarks work. */
export type Route = Partial<Record<(typeof PARTS)[number], string>>;

export function linkTo(route: Route): string {
  const pairs = PARTS.flatMap((part) => (route[part] === undefined ? [] : [[part, route[part]]]));
  return `#${new URLSearchParams(pairs)}`;
}

export const isInspecting = ({ task, call }: Route): boolean => (task ?? call) !== undefined;

function currentRoute(): Route {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(PARTS.map((part) => [part, given.get(part) ?? undefined]));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = () => setRoute(currentRoute());
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return route;
}
