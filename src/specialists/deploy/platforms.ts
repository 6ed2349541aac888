/** A hosting platform, known by its files. */
export interface Platform {
  name: string;
  files: readonly string[];
  live: string;
  /** The command for a target that is not production, where the platform has such a thing. */
  trial?(target: string): string;
  /** For its live site. */
  rollback?: string;
  /** The host names that it gives to deployments. */
  hosts?: RegExp;
  /** An ignored folder that ties a checkout to a site. Without it, the tool would make a new one. */
  link?: string;
}

export const PLATFORMS: readonly Platform[] = [
  {
    name: "Vercel",
    files: ["vercel.json", ".vercel/project.json"],
    live: "vercel deploy --prod",
    trial: () => "vercel deploy --target=preview",
    rollback: "vercel rollback",
    hosts: /\.vercel\.app$/,
    link: ".vercel",
  },
  {
    name: "Netlify",
    files: ["netlify.toml", ".netlify/state.json"],
    live: "netlify deploy --build --prod",
    trial: () => "netlify deploy --build",
    hosts: /\.netlify\.app$/,
    link: ".netlify",
  },
  {
    name: "Cloudflare Workers",
    files: ["wrangler.toml", "wrangler.json", "wrangler.jsonc"],
    live: "wrangler deploy",
    trial: (target) => `wrangler deploy --env ${target}`,
    rollback: "wrangler rollback",
    hosts: /\.workers\.dev$/,
  },
  { name: "Fly.io", files: ["fly.toml"], live: "fly deploy", hosts: /\.fly\.dev$/ },
  { name: "Firebase", files: ["firebase.json"], live: "firebase deploy --non-interactive", hosts: /\.web\.app$/ },
  { name: "Kamal", files: [".kamal/secrets"], live: "kamal deploy", trial: (target) => `kamal deploy -d ${target}` },
];

const ADDRESS = /https?:\/\/[^\s"'<>()[\]]*[^\s"'<>()[\].,;:!]/g;
const ANNOUNCEMENT =
  /^\W*((site |app |deploy(ment)? )?url\s*[:=]|(deployed|published|live|serving) (to|at|on):?)\s*http/i;

/** The site's address, if this line of a deploy's output gives it. Any other link is no reason to roll back. */
export function addressIn(line: string): string | undefined {
  return line.match(ADDRESS)?.find((address) => {
    if (!URL.canParse(address)) return false;
    return ANNOUNCEMENT.test(line) || PLATFORMS.some(({ hosts }) => hosts?.test(new URL(address).hostname));
  });
}
