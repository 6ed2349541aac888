/** `src/OAuth2Client.ts` is src, oauth, client, ts. */
export const wordsOf = (text: string): string[] =>
  text
    .replace(/OAuth/g, "Oauth")
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .toLowerCase()
    .match(/[a-z]+|2fa/g) ?? [];

const AUTH =
  /\b(auth[nz]?|(un)?authenticat\w+|(un)?authori[sz]\w+|oauth|oidc|openid|saml|sso|jwts?|log ?in|logout|sign ?(in|out|up)|passwords?|passwd|passport|permissions?|rbac|abac|acls?|access control|mfa|2fa|totp|csrf|xsrf)\b/;
const OTHER_SECURITY =
  /\b(security|secrets?|credentials?|crypto|cryptography|[bs]crypt|argon|(en|de)crypt\w*|ciphers?|hmac|tls|ssl|certificates?|key ?(store|chain|ring)|api keys?|(access|refresh) tokens?|sessions?|saniti[sz]\w+|cors|payments?|billing|checkout|stripe|paypal|invoices?|refunds?|payouts?|wallets?)\b/;

const isProse = (path: string): boolean => /\.(md|mdx|rst|txt|adoc|png|jpe?g|gif|svg|css|scss|less)$/i.test(path);

/** Whether a path or an identifier speaks of authentication or authorization. */
export const namesAuth = (name: string): boolean => AUTH.test(wordsOf(name).join(" "));

/** Security, authentication, cryptography or payment code. */
export const isSensitivePath = (path: string): boolean =>
  !isProse(path) && (namesAuth(path) || OTHER_SECURITY.test(wordsOf(path).join(" ")));

const SCHEMA_PATHS = [
  /\.(prisma|ddl|dbml)$/,
  /(^|\/)(migrations?|migrate|drizzle|flyway|liquibase|db\/changelog)\/(.*\/)?[^/]+\.sql$/,
  /(^|\/)(migrations|db\/migrate)\/(.*\/)?[mv]?_?\d{3,}[^/]*(\/[^/]+)?\.(py|[cm]?[jt]s|rb|go|rs|java|php|cs|exs)$/,
  /(^|\/)(alembic|migrations)\/versions\/(?!__init__)[^/]+\.py$/,
  /(^|\/)(db\/changelog|liquibase)\/.+\.(xml|ya?ml|json)$/,
  /(^|\/)([^/]*[._-])?(schema|structure|tables|ddl)\.sql$/,
  /(^|\/)v\d[\d._]*__[^/]+\.(sql|java)$/,
  /\.(up|down)\.sql$/,
  /(^|\/)(db|database|drizzle)\/schema(\.(rb|[jt]s|rs)$|\/)/,
];

/** A migration or a database's schema, as far as a path can tell. */
export const isSchemaPath = (path: string): boolean =>
  !isProse(path) && SCHEMA_PATHS.some((pattern) => pattern.test(path.toLowerCase()));
