/** For packs of these names: files and packages to look for in the repo, and words to look for in the goal. */
const TABLE: Record<string, [repo: string, goal: string]> = {
  ui: [
    "*.tsx, *.jsx, *.vue, *.svelte, *.css, *.scss, tailwind.config.*, tailwindcss",
    "ui, ux, frontend, css, tailwind, react, vue, svelte, tsx, accessibility, screen reader, alt text, animation, typography, palette, contrast, dark mode, design system, landing page, web vitals, lcp, cls, modal, responsive",
  ],
  backend: [
    "express, fastify, @nestjs, koa, hono, django, flask, fastapi, rails, gin-gonic, axum, spring-boot-starter-web, routes/, controllers/",
    "backend, express, fastify, nestjs, api, endpoint, graphql, middleware, database, auth, jwt, oauth, redis, cache, queue, cron, background job, rate limit, n+1",
  ],
  devops: [
    "Dockerfile*, docker-compose.*, compose.yaml, .github/workflows/, .gitlab-ci.yml, *.tf, Chart.yaml",
    "devops, docker, kubernetes, terraform, pulumi, ci, github actions, deploy, nginx, ssl, dns, monitoring, prometheus, grafana, serverless, infrastructure",
  ],
  mobile: [
    "react-native, expo, flutter, ios/, android/",
    "mobile, react native, expo, flutter, ios, android, iphone, app store, ota, play store, testflight, push notification, deep link, universal link",
  ],
  security: [
    "auth, passport, jsonwebtoken, bcrypt, argon2, next-auth, helmet",
    "security, auth, authorization, owasp, secret, api key, password, pci, hipaa, gdpr, soc, vulnerability, xss, csrf, ssrf, sql injection, command injection, pentest, supply chain",
  ],
  trading: [
    "decimal.js, ccxt, lightweight-charts",
    "trading, market data, chart, candlestick, ticker, order book, backtest, portfolio, decimal.js",
  ],
  saas: ["stripe, tenant, tenants, billing", "saas, tenant, billing, stripe, subscription, feature flag, onboarding"],
  ecommerce: [
    "@shopify, *.liquid, cart, checkout, inventory",
    "ecommerce, cart, checkout, inventory, shopify, payment, refund, tax, fulfillment",
  ],
  "ai-ml": [
    "openai, anthropic, @anthropic-ai, langchain, @langchain, transformers",
    "ai, llm, embedding, rag, fine-tune, vector search, semantic search, system prompt",
  ],
  gamedev: [
    "three, pixi.js, phaser, *.glsl, *.wgsl",
    "game, three.js, pixi, phaser, glsl, webgl, shader, sprite, multiplayer, physics, collision detection",
  ],
  content: ["*.mdx, i18next, contentful, @sanity", "cms, blog, mdx, i18next, i18n, seo, sitemap, rss"],
  analytics: [
    "posthog-js, mixpanel, @amplitude, @segment",
    "analytics, tracking, a/b test, funnel, cohort, retention, dashboard",
  ],
  "chrome-ext": [
    "@types/chrome, webextension-polyfill, wxt, plasmo",
    "chrome, browser extension, extension manifest, mv3, service worker, content script",
  ],
  zalo: ["zmp-sdk, zmp-ui, zca-js", "zalo, zmp, zns"],
  product: ["", "prd, roadmap, kpi"],
  sales: ["", "sales, outreach, call preparation, prospect"],
  support: ["", "ticket, sla, faq"],
  "data-science": ["*.ipynb, pandas", "etl, statistics, dashboard"],
  finance: ["", "budget, forecast, cash flow"],
  legal: ["", "legal, contract, gdpr"],
  hr: ["", "hiring, onboarding"],
  "enterprise-search": ["", "federated search, enterprise search"],
};

const items = (list = ""): string[] => list.split(", ").filter(Boolean);

export function builtInSignals(pack: string): { repo: string[]; goal: string[] } {
  const name = pack.toLowerCase();
  const [repo, goal] = (Object.hasOwn(TABLE, name) && TABLE[name]) || [];
  return { repo: items(repo), goal: items(goal) };
}
