/** A browser may refuse storage, and the page must still work until it is reloaded. */
function store(area: "localStorage" | "sessionStorage") {
  const unstored = new Map<string, string>();
  return {
    recall(name: string): string | null {
      try {
        return unstored.get(name) ?? window[area].getItem(`gaffer.${name}`);
      } catch {
        return null;
      }
    },
    remember(name: string, value: string): void {
      try {
        window[area].setItem(`gaffer.${name}`, value);
        unstored.delete(name);
      } catch {
        unstored.set(name, value);
      }
    },
  };
}

export const { recall, remember } = store("localStorage");

/** Kept for this tab, through reloads, and gone with it. */
export const drafts = store("sessionStorage");
