const MOST_HOPS = 40;
const MOST_NAMES = 50;

/** Another name for a file, and the link that gives it. */
export interface Alias {
  name: string;
  link: string;
}

function add(lists: Map<string, string[]>, key: string, value: string): void {
  if (!lists.get(key)?.push(value)) lists.set(key, [value]);
}

/** The symbolic links of one commit. */
export class Links {
  /** For each file or folder, the links that end there. */
  readonly #endingAt = new Map<string, string[]>();
  /** For each link, the others that lead through it. */
  readonly #passing = new Map<string, string[]>();

  /** `targets` is what each link holds, or null where that cannot be read. */
  constructor(private readonly targets: ReadonlyMap<string, string | null>) {
    for (const link of targets.keys()) {
      const { end, hops } = this.follow(link);
      for (const hop of hops.slice(1)) add(this.#passing, hop, link);
      // A link to a folder above itself brings in the project, not some part of it.
      if (end && !link.startsWith(`${end}/`)) add(this.#endingAt, end, link);
    }
  }

  has = (path: string): boolean => this.targets.has(path);

  /** Follows a path as the file system would. `end` is null outside the repo, and for a loop. */
  follow(path: string): { end: string | null; hops: string[] } {
    const ahead = path.split("/");
    const here: string[] = [];
    const hops: string[] = [];
    for (let part = ahead.shift(); part !== undefined; part = ahead.shift()) {
      if (part === "" || part === ".") continue;
      if (part === "..") {
        if (here.pop() === undefined) return { end: null, hops };
        continue;
      }
      const name = [...here, part].join("/");
      const link = [name, name.normalize("NFD")].find(this.has);
      if (link === undefined) {
        here.push(part);
        continue;
      }
      const target = this.targets.get(link);
      if (hops.push(link) > MOST_HOPS || !target || /^([/\\]|[a-z]:)/i.test(target)) return { end: null, hops };
      ahead.unshift(...target.split(/[/\\]/));
    }
    return { end: here.join("/"), hops };
  }

  /** The other names whose content changes when this path does. */
  aliasesOf(path: string): Alias[] {
    const names = new Map([path, ...(this.#passing.get(path) ?? [])].map((name) => [name, name]));
    for (const name of names.keys()) {
      for (let place = name; place; place = place.slice(0, Math.max(0, place.lastIndexOf("/")))) {
        for (const link of this.#endingAt.get(place) ?? []) {
          const alias = link + name.slice(place.length);
          if (names.size < MOST_NAMES && !names.has(alias)) names.set(alias, link);
        }
      }
    }
    return [...names].slice(1).map(([name, link]) => ({ name, link }));
  }
}
