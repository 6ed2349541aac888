import { isTestFile } from "../../languages/test-files.js";
import type { Snapshot } from "../../system/git/snapshot.js";

export const PLATFORMS = ["web", "ios", "android", "react-native", "flutter", "desktop"] as const;
export type Platform = (typeof PLATFORMS)[number];

export const CONVENTIONS: Record<Platform, string> = {
  web: "Sizes in rem, a visible focus ring, targets of at least 24 px, and respect for prefers-reduced-motion.",
  ios: "Apple's Human Interface Guidelines: sizes in pt, Dynamic Type, and targets of at least 44 pt.",
  android: "Material 3: sizes in dp and sp, and targets of at least 48 dp.",
  "react-native": "Density-independent sizes, font scaling, and targets of at least 44 on iOS and 48 on Android.",
  flutter: "Logical pixels, a ColorScheme and TextTheme, and targets of at least 48.",
  desktop: "Full keyboard use, resizable windows, and the system's light and dark themes.",
};

const MOST_READ = 20;
const NOT_THE_PRODUCT = /(^|\/)(node_modules|vendor|examples?|samples?|bench\w*|docs?|\.gaffer)\//;

/** In order: cross-platform projects hold `ios/` and `android/` folders too. */
const SIGNS: readonly [Platform, file: RegExp, content?: RegExp][] = [
  ["flutter", /(^|\/)pubspec\.yaml$/, /^\s*flutter:/m],
  ["react-native", /(^|\/)package\.json$/, /"(react-native|expo)"\s*:\s*"[^."]/],
  ["desktop", /(^|\/)package\.json$/, /"(electron|@tauri-apps\/api)"\s*:/],
  ["web", /(^|\/)package\.json$/, /"(react-dom|next|vue|nuxt|svelte|astro|solid-js|@angular\/core)"\s*:/],
  ["android", /(^|\/)AndroidManifest\.xml$/],
  ["ios", /\.xcodeproj\/|\.storyboard$/],
  ["ios", /\.swift$/, /^import (SwiftUI|UIKit)/m],
  ["web", /\.(html?|css|scss|vue|svelte|[jt]sx)$/],
];

export async function detectPlatform(files: Snapshot): Promise<{ platform: Platform; why: string }> {
  const paths = (await files.files())
    .filter((path) => !NOT_THE_PRODUCT.test(path) && !isTestFile(path))
    .sort((a, b) => a.length - b.length);
  for (const [platform, file, content] of SIGNS) {
    for (const path of paths.filter((each) => file.test(each)).slice(0, MOST_READ)) {
      if (!content || content.test((await files.read(path)) ?? "")) return { platform, why: `detected from ${path}` };
    }
  }
  return { platform: "web", why: "assumed, since nothing in the repo shows a platform" };
}
