import { posix } from "node:path";
import type { Import, Loading } from "../language.js";

const STANDARD = new Set(
  `English base64 benchmark bigdecimal cgi coverage csv date delegate digest digest/md5 digest/sha1 digest/sha2 erb etc
  fcntl fiddle fileutils find forwardable io/console io/wait ipaddr json logger monitor net/http net/https objspace
  observer open-uri open3 openssl optparse ostruct pathname pp prettyprint pstore psych readline resolv ripper
  securerandom set shellwords singleton socket stringio strscan tempfile time timeout tmpdir tsort uri weakref yaml
  zlib`.split(/\s+/),
);

/** A native extension, or a grammar. */
export const standIns: Import["standIns"] = (place) => [
  place.replace(/\.\w+$/, ""),
  /^\.(so|bundle|r?y|rl|rex|treetop)$/,
];

export const loading: Loading = {
  isStandard: (specifier) => STANDARD.has(specifier.replace(/\.rb$/, "")),
  // A bare `rescue` lets a LoadError through.
  handler: /^rescue\b(.|(?<=,)\n)*\b(LoadError|ScriptError|Exception)\b/,
  builds: {
    files: /(^|\/)extconf\.rb$/,
    makes: (text, name) => /create_\w*makefile[\s(]*["'](?:[^"']*\/)?(\w+)/.exec(text)?.[1] === posix.parse(name).name,
  },
  quotedImport: /\b(require(_relative)?|load)[ (]*["'][^"'\n]*/,
};
