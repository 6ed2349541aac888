// A browser may refuse storage, and the page must still work until it is reloaded.
const unstored = new Map<string, string>();

export function recall(name: string): string | null {
  try {
    return unstored.get(name) ?? localStorage.getItem(`gaffer.${name}`);
  } catch {
    return null;
  }
}

export function remember(name: string, value: string): void {
  try {
    localStorage.setItem(`gaffer.${name}`, value);
  } catch {
    unstored.set(name, value);
  }
}
