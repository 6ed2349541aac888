import { anyOf, plainWords, withoutMatches } from "./wording.js";

const VAGUE = anyOf(
  "improv\\w+|enhanc\\w+|optimi[sz]\\w+|moderni[sz]\\w+|overhaul|revamp|rework|redesign|rethink|re.?architect|polish",
  "clean.?up|clean \\S+ up|tidy|refactor|streamline|simplify|harden|speed (\\w+ )?up|sort out|look into|work on",
  "better|faster|nicer|cleaner|prettier|(too|so|feels?|is) (slow|messy|clunky|a mess)|production.ready",
  "more (robust|reliable|secure|scalable|maintainable|modern|efficient|user.friendly)",
  "something|somehow|stuff|things|everything|fix (all )?(the )?(bugs|issues|problems)|some (new )?features",
  "cai thien|toi uu|nang cap|tot hon|mejor\\w*|melhor\\w*|amelior\\w+|verbesser\\w*|optimier\\w+|miglior\\w+",
);
const VAGUE_UNSPACED = /改善|改进|改進|优化|優化|最適化|개선|улучш|оптимиз/;

const AREAS = [
  "front.?end|ui|ux",
  "back.?end|api|server",
  "database|db|storage",
  "auth\\w*|login|accounts",
  "billing|payments?|checkout",
  "docs|documentation",
  "ci|deploy\\w*|infra\\w*",
  "mobile|ios|android",
  "search",
  "notifications|emails?|chat|messaging",
  "analytics|reporting|dashboards?",
  "logging|monitoring",
  "admin",
].map((names) => anyOf(names));

// A path, a file name, a call, an identifier, a flag, quoted text or an issue's number.
const NAMES_CODE =
  /`[^`]+`|"[^"]+"|(?:^|\s)(?:--?[a-z]|\.?\/\w|\.[a-z]{2}|#\d)|\b(?:src|lib|app|tests?|docs|pkg|cmd|packages)[/\\]|\w\.[a-z]{1,5}\b|\w\(|[a-z]_[a-z]|[a-z]{2}[A-Z][a-z]|\b(?:README|Dockerfile|Makefile|CHANGELOG|LICENSE)\b/;
const PRODUCT_NAMES = /\b(?:(?:node|next|nuxt|vue|react|three)\.js|(?:type|java)script|git(?:hub|lab)|e\.g|i\.e)\b/gi;
const BEHAVIOUR = anyOf(
  "when(ever)?|if|unless|instead of|so that|returns?|throws?|rejects?|prints?|crash(es)?|by \\w+ing|\\d+ ?(ms|s|[kmg]b)?",
  "khi|cuando|quand|lorsque|wenn|quando",
);
const SMALL_EDIT = anyOf("typos?|rename|bump|revert|upgrade|remove|delete|lint|failing|flaky");
const WHOLE_PRODUCT = anyOf(
  "(build|create|make|design|develop|write|need|want) (me |us )?an? (\\S+ ){0,3}(app|application|platform|system|website|site|product|game|marketplace|saas|clone)",
);

/** Whether a request is too open to plan without an interview. */
export function isBroad(goal: string): boolean {
  const text = goal.slice(0, 20_000);
  if (NAMES_CODE.test(text.replace(PRODUCT_NAMES, ""))) return false;
  const words = plainWords(text).trim();
  const areas = words.split(/[,;&+]| and /).flatMap((clause) => AREAS.find((area) => area.test(clause)) ?? []);
  if (new Set(areas).size >= 3) return true;
  if (BEHAVIOUR.test(words)) return false;
  if (VAGUE.test(words) || VAGUE_UNSPACED.test(text.toLowerCase()) || WHOLE_PRODUCT.test(words)) return true;
  // "Add search" names no behaviour. Scripts without spaces are measured in characters.
  const short = /^[ -~]*$/.test(words) ? words.split(" ").length <= 3 : words.length <= 8;
  return short && !SMALL_EDIT.test(words);
}

const RISKS = [
  anyOf(
    "secur(e|es|ed|ing|ity)|insecure|auth[nz]?|(un)?authenticat\\w+|(un)?authori[sz]\\w+|oauth2?|oidc|saml|sso|jwts?|[2m]fa",
    "log.?ins?|sign.?ins?|passwords?|passkeys?|credentials?|secrets?|permissions?|privileges?|rbac|acls?|access control",
    "(access|refresh|bearer|session|api|reset) tokens?|(api|private|signing|ssh) keys?|session (cookie|id|fixation|expiry)s?",
    "(en|de)crypt\\w*|cryptograph\\w+|[bs]crypt|tls|ssl|vulnerab\\w+|cve|xss|csrf|ssrf|cors|(sql|command|code) injection",
    "path traversal|bao mat|xac thuc|mat khau|dang nhap|phan quyen|seguridad|seguranca|securite|sicherheit\\w*",
    "aut(h?)enti(c|fic|fiz)\\w+|contrasenas?|senhas?|mots? de passe|passwort\\w*",
  ),
  anyOf(
    "migrat\\w+|migracion\\w*|migrac(ao|oes)|migrar|\\w+migration|backfill\\w*|schema changes?|(database|db) schema",
    "alter table|(add|rename|change|split) (\\S+ ){0,4}columns? (\\S+ ){0,4}(table|database)|di chuyen du lieu",
  ),
  anyOf(
    "irreversibl\\w+|destructive|(cannot|can't|can not) be undone|data loss|force.push\\w*|hard.delet\\w+",
    "permanently (delet|remov|eras)\\w+|(delet|remov|eras)\\w+ (\\S+ ){0,5}permanently|rewrite (the )?(git )?history",
    "(drop|truncate) (\\S+ ){0,3}(tables?|columns?|databases?)|xoa (vinh vien|du lieu)",
    "(delete|purge|wipe|erase) (\\S+ ){0,3}(data|database|records|rows|accounts|users|customers|backups|buckets?)",
  ),
  anyOf(
    "incidents?|incidente|outages?|post.?mortem|hotfix|sev.?[012]|p0|breach\\w*|data (leak|corruption)|su co",
    "(prod|production|site|service) (is|went|was) (down|broken)|(failing|crashing|broken|down) in prod(uction)?",
  ),
  anyOf(
    "pii|gdpr|rgpd|dsgvo|ccpa|hipaa|pci|privacy|anonymi[sz]\\w+|ssns?|social security|dates? of birth|passport numbers?",
    "(personal|sensitive|patient|medical|health|customer) (data|information|info|details|records)|credit.cards?|card numbers?",
    "(user|customer)s?'?s? (email addresses|emails|phone numbers|addresses)|personally identifiable",
    "(du lieu|thong tin) ca nhan|datos personales|dados pessoais|donnees personnelles|personenbezogene\\w*",
  ),
  anyOf(
    "(public|published|external|customer.facing) (\\S+ )?(apis?|interfaces?|endpoints?|sdk|exports?)|api contract",
    "breaking changes?|backwards?.incompatible|break\\w* (backwards?.)?compatibility|(deprecate|remove|retire) (\\S+ ){0,3}(endpoints?|api)",
    "api (publi(ca|que)|cong khai)|offentliche\\w* api",
  ),
];
const RISKS_UNSPACED =
  /安全|认证|認証|密码|パスワード|セキュリティ|迁移|マイグレーション|个人信息|個人情報|보안|인증|비밀번호|개인정보|безопасн|аутентифик|парол|миграци|персональн/;
const HARMLESS = anyOf(
  "(no|without( any)?|avoid|not a) (breaking changes?|migrations?|schema changes?)",
  "(without (changing|touching|breaking)|(do not|don't) (change|touch|break)) the public \\w+",
  "migrat\\w+ (\\S+ ){0,5}to (vitest|jest|pytest|eslint|biome|typescript|esm|vite|pnpm|tailwind|hooks)",
);

/** Whether a request touches security, migrations, irreversible changes, an incident, personal data or a public API. */
export function isRisky(goal: string): boolean {
  const apart = goal.replace(/([a-z]{2})([A-Z])/g, "$1 $2").replaceAll("_", " ");
  const words = withoutMatches(plainWords(apart), HARMLESS);
  return RISKS.some((risk) => risk.test(words)) || RISKS_UNSPACED.test(goal.toLowerCase());
}
