import type { Import, Loading } from "../language.js";

const STANDARD =
  /^(assert|complex|ctype|errno|fenv|float|getopt|inttypes|limits|locale|math|setjmp|signal|std(align|arg|atomic|bool|def|int|io|lib|noreturn)|string|threads|time|uchar|unistd|wchar|wctype)\.h$/;
/** What configure, CMake, yacc, lex and protoc make a header from. */
const SOURCE = /^\.(h\w*\.(cmake|meson)(\.in)?|hin|in\.h|y|yy|ypp|l|ll|lpp|rl|gperf|proto)$/;

export const standIns: Import["standIns"] = (place) =>
  /(^|\/)y\.tab\.h$/.test(place)
    ? [place.slice(0, -"y.tab.h".length), /\.y$/]
    : [place.replace(/(\.(tab|yy|grpc\.pb|pb|pb-c))?\.\w+$/, ""), SOURCE];

export const loading: Loading = {
  isStandard: (specifier) => STANDARD.test(specifier),
  builds: {
    files: /(^|\/)(configure\.(ac|in)|CMakeLists\.txt|meson\.build)$/,
    makes: (text, name) =>
      text
        .match(/(A[CM]_CONFIG_(HEADERS?|FILES)|configure_file)\s*\([^)]*/gi)
        ?.some((call) => call.split(/[^\w.-]+/).includes(name)) ?? false,
  },
  quotedImport: /#\s*include\s*["<][^">\n]*/,
};
