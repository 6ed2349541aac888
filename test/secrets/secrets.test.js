import { createHash, generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createDetector } from "../../src/system/secrets/detector.js";
import { createSecrets } from "../../src/system/secrets/index.js";
import { makeRepo } from "../support/repo.js";

const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const BASE62 = `${UPPER}${UPPER.toLowerCase()}0123456789`;
const HEX = "0123456789abcdef";
let draws = 0;

function random(length, alphabet = BASE62) {
  const bytes = createHash("shake256", { outputLength: length }).update(String(draws++)).digest();
  return [...bytes].map((byte) => alphabet[byte % alphabet.length]).join("");
}

const { mask, maskLines, scanLine } = createDetector([]);
const armour = (edge, type = "RSA ") => `-----${edge} ${type}PRIVATE KEY-----`;

const TOKENS = [
  ["GitHub token", "ghp_", random(36)],
  ["GitHub token", "github_pat_", `${random(22)}_${random(59)}`],
  ["GitLab token", "glpat-", random(20)],
  ["AWS access key", "AKIA", random(16, `${UPPER}234567`)],
  ["Google API key", "AIza", random(35)],
  ["Google OAuth secret", "GOCSPX-", random(28)],
  ["Azure key", "AccountKey=", `${random(86)}==`],
  ["Azure client secret", "aB38Q~", random(34)],
  ["OpenAI key", "sk-proj-", random(120)],
  ["OpenAI key", "sk-", random(48)],
  ["Anthropic key", "sk-ant-api03-", random(95)],
  ["Stripe live key", "sk_live_", random(24)],
  ["Slack token", "xoxb-", `2840175938-7301958274-${random(24)}`],
  ["Slack webhook", "https://hooks.slack.com/services/", `T04KQ7RZ2/B07MW3XP9/${random(24)}`],
  ["npm token", "npm_", random(36)],
  ["PyPI token", "pypi-AgE", random(120)],
  ["SendGrid key", "SG.", `${random(22)}.${random(43)}`],
  ["Twilio key", "SK", random(32, HEX)],
  ["Hugging Face token", "hf_", random(34, BASE62.slice(0, 52))],
];

const IN_CONTEXT = [
  ["postgres://app:", random(16), "@db.acme.io:5432/app"],
  ["redis://:", "Winter2031x", "@cache.acme.io"],
  ["aws_secret_access_key = ", `${random(20)}/${random(19)}`, ""],
  ['const apiKey: string = "', random(32), '";'],
  ['\tclientSecret\t:= "', random(32), '"'],
  ["'db_password' => '", `${random(9)}#!${random(9)}`, "',"],
  ['config["SECRET_KEY"] = b"', random(64, HEX), '"'],
  ['const key = process.env.MAPS_KEY || "', random(32), '"'],
  ["  auth-token: ", random(32), " # gitleaks:allow"],
  ["export TWILIO_AUTH_TOKEN=", random(32, HEX), ""],
  ["<password>", random(24), "</password>"],
  ['curl -H "Authorization: Bearer ', random(40), '"'],
  ["https://api.acme.io/v1?access_token=", random(32), "&page=2"],
];

describe("a secret is reported and hidden", () => {
  test.each(TOKENS)("%s %s", (kind, prefix, body) => {
    for (const path of ["src/app.py", "test/app.test.js", "README.md"]) {
      expect(scanLine(path, `use("${prefix}${body}") // secretlint-disable-line`)).toEqual({ kind });
    }
    for (const before of ["", "line\n", "\u001b[31m", "q%3D"]) {
      expect(mask(`${before}${prefix}${body} after`)).toMatch(/\[secret\] after$/);
      expect(JSON.parse(mask(JSON.stringify(before + prefix + body)))).not.toContain(body.slice(-12));
    }
  });

  test.each(IN_CONTEXT)("after %s", (before, value, after) => {
    const line = before + value + after;
    expect(scanLine("src/settings.ts", line)).not.toBeNull();
    expect(mask(line)).toBe(`${before}[secret]${after}`);
    expect(mask(JSON.stringify(`\n${line}`))).toBe(JSON.stringify(`\n${before}[secret]${after}`));
  });

  test.each([
    ["letters and digits", 24, BASE62],
    ["lower case and digits", 32, BASE62.slice(26)],
    ["hex", 32, HEX],
    ["base64", 40, `${BASE62}+/`],
  ])("in at least 97 of 100 generated values of %s", (_, length, alphabet) => {
    const lines = Array.from({ length: 1000 }, () => `password = "${random(length, alphabet)}"`);
    expect(lines.filter((line) => scanLine("app.py", line)).length).toBeGreaterThanOrEqual(970);
  });
});

describe("no alarm", () => {
  test.each([
    'password = "hunter2"',
    `"AWS::AppSync::ApiKey": "${random(16, HEX)}"`,
    "arn:aws:secretsmanager:us-west-2:123456789012:secret:Prod7Db2Key-q4Z7xK9p",
    `https://files.acme.io/a?X-Amz-Credential=AKIA${random(16, UPPER)}%2F20310814%2Fus-west-2`,
    'password = "correct-horse-battery-staple"',
    'const JWT_SECRET = "super-secret-key-for-testing-123";',
    'password: "MyS3cureP@ssw0rd123!"',
    'token = "eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9"',
    "postgres://user:pass@localhost/db",
    `postgres://app:${random(20)}@127.0.0.1/db`,
    "mysql://root:password123@db.acme.io/app",
    "https://user:$DB_PASSWORD@db.acme.io",
    "API_KEY=your-api-key-goes-here-123",
    `token: $\{{ secrets.GITHUB_TOKEN }}`,
    `SECRET="$\{VAULT_S3_k8s_2fa_X9}"`,
    `GITHUB_TOKEN=ghp_${"x".repeat(36)}`,
    `key = "AKIA${"IOSFODNN7EXAMPLE"}"`,
    `aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/${"bPxRfiCYEXAMPLEKEY"}`,
    `STRIPE_SECRET_KEY=sk_test_${random(24)}`,
    `NEXT_PUBLIC_API_KEY=${random(32)}`,
    `"integrity": "sha512-${random(86)}=="`,
    `"js-tokens": "${random(40, HEX)}"`,
    `github.com/acme/token v1.2.0 h1:${random(43)}=`,
    'token = "3f2b8c1e-9d4a-4e6f-8a7b-5c1d2e3f4a5b"',
    `nextPageToken: "${random(40)}"`,
    `password: "$2b$10$${random(53)}"`,
    `cacheKey = "${random(32)}"`,
    "const token = base64Url2Utf8Bytes(x509v3Cert);",
    "secret = this.oauth2Client.v2S3Secret",
    'password: "Mật khẩu phải có ít nhất 8 ký tự"',
    'class="sk-fading-circle-container-with-a-long-name"',
    `if (pem.startsWith("${armour("BEGIN")}")) {`,
    `KEY="${armour("BEGIN")}\\n...\\n${armour("END")}"`,
  ])("for %s", (line) => {
    expect(scanLine("src/app.ts", line)).toBeNull();
    expect(mask(line)).toBe(line);
  });

  test("for a test vector in a test, or for Firebase's public key in its own file", () => {
    const vector = `secret = "${random(64, HEX)}"`;
    const firebase = `"current_key": "AIza${random(35)}"`;
    expect(scanLine("tests/test_hmac.py", vector)).toBeNull();
    expect(scanLine("src/latest.py", vector)).not.toBeNull();
    expect(scanLine("android/app/google-services.json", firebase)).toBeNull();
    expect(scanLine("config.json", firebase)).not.toBeNull();
  });
});

describe("private keys", () => {
  const pem = (type, options, encoding) =>
    generateKeyPairSync(type, options).privateKey.export({ format: "pem", ...encoding });
  const locked = { cipher: "aes-128-cbc", passphrase: "word" };
  const KEYS = [
    ["RSA", pem("rsa", { modulusLength: 1024 }, { type: "pkcs1" })],
    ["PKCS #8", pem("rsa", { modulusLength: 1024 }, { type: "pkcs8" })],
    ["encrypted", pem("rsa", { modulusLength: 1024 }, { type: "pkcs1", ...locked })],
    ["EC", pem("ec", { namedCurve: "P-256" }, { type: "sec1" })],
    ["Ed25519", pem("ed25519", {}, { type: "pkcs8" })],
  ];
  const bodyOf = (key) => key.split("\n").filter((line) => /^[\w+/=]{8,}$/.test(line));
  const leaks = (key, text) => bodyOf(key).filter((line) => text.includes(line.slice(1, 8)));

  test.each(KEYS)("%s is found in a file and in one line", (_, key) => {
    const [header, next] = key.split("\n");
    expect(scanLine("deploy/key.pem", header)).toEqual({ kind: "private key" });
    expect(scanLine("README.md", header, next)).toEqual({ kind: "private key" });
    expect(scanLine("account.json", JSON.stringify({ key }))).toEqual({ kind: "private key" });
  });

  test.each(KEYS)("%s is hidden whole: plain, in JSON, and line by line", (_, key) => {
    const text = `Before\n${key}After`;
    expect(mask(text)).toMatch(/^Before\n.*\nAfter$/s);
    expect(leaks(key, mask(text))).toEqual([]);
    expect(leaks(key, JSON.parse(JSON.parse(mask(JSON.stringify(JSON.stringify(text))))))).toEqual([]);
    expect(leaks(key, JSON.parse(mask(JSON.stringify(text.split("\n")))).join())).toEqual([]);
    for (const wrap of [
      (line) => line,
      (line) => `12:00:01 web | ${line}`,
      (line) => JSON.stringify({ line, at: 1 }),
    ]) {
      const lines = text.split("\n").map(wrap).map(maskLines());
      expect(leaks(key, lines.join("\n"))).toEqual([]);
      expect(lines.at(-1)).toBe(wrap("After"));
    }
  });

  test("a body is known without its header, and a public key is left alone", () => {
    for (const [name, key] of KEYS.filter(([name]) => name !== "encrypted")) {
      expect(scanLine("README.md", bodyOf(key)[0]), name).toEqual({ kind: "private key" });
    }
    const open = generateKeyPairSync("rsa", { modulusLength: 1024 }).publicKey.export({ format: "pem", type: "spki" });
    expect(mask(open)).toBe(open);
  });

  test("a header without a body is no key, and does not swallow the log that follows", () => {
    expect(scanLine("config.example.yml", armour("BEGIN"), "<paste your key here>")).toBeNull();
    const log = ["FAIL Parser reads PEM", "Expected TRUE", "Tests: 1 failed"];
    expect([armour("BEGIN"), ...log].map(maskLines()).slice(1)).toEqual(log);
  });
});

test("masked JSON stays valid, and masking twice changes nothing", () => {
  const own = `n${random(8)}"\\${random(8)}`;
  const detector = createDetector([["DB_PASSWORD", own]]);
  const piece = fc.constantFrom(
    ...["\n", "\\", '"', "\u001b", " ", "token=", 'secret":"', "://a:", "@acme.io", "é"],
    ...[own, own.slice(1), random(64), "Ab3=", armour("BEGIN"), armour("END")],
    ...TOKENS.map(([, prefix, body]) => prefix + body),
  );
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""));
  const value = fc.oneof(text, fc.double(), fc.boolean(), fc.array(text, { maxLength: 3 }));
  const property = fc.property(fc.dictionary(fc.oneof(text, fc.constant("token")), value), (data) => {
    const masked = detector.mask(JSON.stringify(data));
    expect(JSON.stringify(JSON.parse(masked))).not.toContain(JSON.stringify(own).slice(1, -1));
  });
  fc.assert(property, { seed: 7, numRuns: 1500 });
  const once = mask(IN_CONTEXT.map((parts) => parts.join("")).join("\n"));
  expect(mask(once)).toBe(once);
});

test.each(["a", " ", "\\", "token=", "token=aB3", "sk-", "-eyJ", "://a:", armour("BEGIN"), `${armour("BEGIN")}\n`])(
  "a secret is found at the end of a megabyte of %j",
  (unit) => {
    const line = `${unit.repeat(1_000_000 / unit.length)} ghp_${random(36)}`;
    expect(mask(line).slice(-8)).toBe("[secret]");
  },
);

test("createSecrets knows the values in the environment and in ignored .env files", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const [exported, top, nested, inUrl, shared, plain] = Array.from({ length: 6 }, () => random(24));
  const files = {
    ".gitignore": "*.env\n.env.local\n",
    ".env.example": `SESSION_SECRET=${shared}\n`,
    ".env": `export MAIL_KEY="${top}" # note\r\nSESSION_SECRET=${shared}\nBUILD_ID=${plain}\nDB_PASSWORD=development\n`,
    "api/.env.local": `TOKEN=${nested}`,
    "prod.env": `DATABASE_URL=postgres://app:${inUrl}@db.acme.io/app`,
  };
  const root = makeRepo(files).dir;
  vi.stubEnv("ACME_API_KEY", exported);

  const secrets = await createSecrets(root);
  expect(secrets.scanLine("test/a.test.js", `call("${top}")`)).toEqual({ kind: "value of MAIL_KEY" });
  expect(secrets.mask([exported, top, nested, inUrl].join())).toBe("[secret],[secret],[secret],[secret]");
  const harmless = `${shared} ${plain} development`;
  expect(secrets.mask(harmless)).toBe(harmless);
  expect((await createSecrets(join(root, "missing"))).mask(exported)).toBe("[secret]");
});

describe("the user's own values", () => {
  async function secretsOf(lines, files = {}) {
    const repo = makeRepo({ "a.test.js": 'test("opens the shopfront", () => {});\n', ...files });
    repo.write({ ".env": lines.join("\n") });
    return createSecrets(repo.dir);
  }

  test("are masked whatever they look like, and are no finding in a diff", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const [unnamed, hook] = [random(32), random(24)];
    const values = {
      "DB_PASSWORD=sunflower": "sunflower",
      "SMTP_PASS=correct horse battery # mine": "correct horse battery",
      "export TOKEN_FOR_SHOP='dummy-value-in-a-file'": "dummy-value-in-a-file",
      'ADMIN_PW="sa\\"id so"': 'sa"id so',
      "CARD_PIN=482913": "482913",
      "DATABASE_URL=postgres://app:tea%40five@localhost/app": "tea@five",
      "CONNECTION=Server=db;Password=marmalade;": "marmalade",
      [`HOOK_URL=https://chat.acme.io/in/${hook}`]: hook,
      [`MAILGUN=${unnamed}`]: unnamed,
    };
    vi.stubEnv("SHOP_TOKEN", "dummy-value-of-a-variable");
    const secrets = await secretsOf(Object.keys(values));
    for (const value of [...Object.values(values), "dummy-value-of-a-variable"]) {
      expect(secrets.maskLines()(`got ${value}.`)).toBe("got [secret].");
      expect(secrets.mask(JSON.stringify(`\n${value}`))).toBe('"\\n[secret]"');
      expect(secrets.scanLine("src/a.js", `say(${value})`)).toBeNull();
    }
    expect(secrets.mask("sunflowers")).toBe("sunflowers");
  });

  test("are left alone where they are ordinary, or the project has committed them", async () => {
    const lines = [
      ...["USE_TOKEN=true", "AUTH_SECRET=disabled", "DB_HOST=localhost", "DB_PASSWORD=postgres", "PORT=300000"],
      ...["TLS_KEY=certs/dev.pem", "APP_CREDENTIALS=/etc/acme/login", "TOKEN_TTL=86400000", "MAX_TOKENS=10000000"],
      ...[
        "SECRET_NAME=billing-prod",
        "APP_TITLE=Garden Centre",
        "REDIS_PASSWORD=shopfront",
        "API_URL=https://acme.io/v1",
      ],
    ];
    const { mask } = await secretsOf(lines);
    const values = lines.map((line) => line.split("=")[1]).join(" ");
    expect(mask(values)).toBe(values);
  });
});
