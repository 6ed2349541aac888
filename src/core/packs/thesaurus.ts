/**
 * People name a tool or a symptom ("FCM", "shoppers") where a pack names its subject ("push notification", "cart").
 * Each line is `subject: cues; hints`. One cue implies the subject. Hints are ambiguous, so it takes two.
 * A phrase must have no word of GRAMMAR, since those are dropped before matching.
 */
export const THESAURUS = `
accessibility: screen reader, blind, voiceover, talkback, nvda, alt text, tab order, focus trap, focus ring, skip link, keyboard navigation, assistive, low vision; keyboard, focus, mouse, announce, label, navigate
animation: framer, gsap, keyframe, parallax, lottie, reduced motion, micro interaction; fade, slide, bounce, transition, hover, scroll, smooth, spring
color palette: color scheme, color blind, brand color, accent color, contrast ratio; color, contrast, shade, brand, hue
design system token: dark mode, dark theme, light theme, css variable, storybook; theme, spacing, consistent, button, tailwind
typography: line height, type scale, serif, letter spacing; heading, readable, weight
web vitals: lighthouse, lcp, cls, inp, ttfb, layout shift, first paint, pagespeed, bundle size, code splitting; lazy, page, image, bundle, jump, mobile
landing page: hero section, testimonial, cta, waitlist, marketing page; hero, homepage, pricing, marketing
react component: prop drilling, render prop, usestate, useeffect, usememo, rerender, jsx; prop, hook, render, component
api endpoint: restful, rest api, openapi, swagger, pagination, paginate, grpc, trpc; status code, route, http, rest, post, resolver
auth session: password, two factor, 2fa, mfa, totp, otp, passkey, webauthn, magic link, saml, oidc, openid, refresh token; session, cookie, token, account, signup
cache: redis, memcached, ttl, etag, stampede, thundering herd, revalidation; stale, expire, invalidate, hot, evict
database query: prisma, drizzle, sqlalchemy, typeorm, orm, foreign key, connection pool, read replica, slow query, soft delete; query, migration, transaction, schema, deadlock, seed, join
database migration: alembic, flyway, knex, liquibase; migration, column, table
background job queue: bullmq, celery, sidekiq, rabbitmq, sqs, cron, dead letter; nightly, background, queue, schedule, job, worker, email
middleware: cors, request id, correlation id, interceptor; request, route, handler, log
docker: docker compose, base image, multi stage, podman, containerize, containerise; container, image, compose, healthcheck, root, volume
ci cd pipeline: github actions, gitlab ci, jenkins, circleci, continuous integration, continuous delivery, blue green, canary deploy; pull request, pipeline, deploy, staging, merge, workflow, push
kubernetes: ingress, kustomize, argocd, eks, gke, aks, configmap, statefulset, liveness, readiness probe, hpa; cluster, replica, namespace, autoscale
monitoring alert: prometheus, grafana, datadog, sentry, opentelemetry, pagerduty, slo, uptime, oncall, distributed tracing, loki; alert, metric, latency, outage, trace, production, page
server setup: nginx, caddy, systemd, vps, reverse proxy, load balancer, firewall, droplet, pm2, fail2ban; ubuntu, ssh, server, harden, provision
ssl domain: certbot, dns, cname, custom domain; certificate, domain, subdomain, renew, www, expire
terraform infrastructure: pulumi, cloudformation, cdk, opentofu, ansible, vpc, iac; aws, bucket, provision, cloud, iam, console
serverless edge: cloudflare workers, aws lambda, cold start, durable object, edge function, wrangler, cloud function; lambda, vercel, edge, cloudflare
chaos resilience: fault injection, circuit breaker, failover, game day; resilient, survive, outage, inject, kill, simulate
push notification: fcm, apns, onesignal, firebase messaging; notification, notify, phone, device, lock screen, badge
deep link: universal link, app link, url scheme; link, app, tap, screen
app store: play store, google play, testflight; apple, rejection, listing, screenshot, submit
ios build signing: xcode, fastlane, provisioning profile, code signing, cocoapods, ipa; ios, archive, certificate, sign
native bridge: turbo module, native module, platform channel, jsi, expo module; native, swift, kotlin, bluetooth, sdk
ota update: codepush, eas update; hotfix, store, review
flutter: dart, riverpod, pubspec; widget, bloc
react native: flatlist, flashlist, hermes, reanimated, metro bundler; android, ios, iphone, screen, scroll
secret: api key, access key, private key, vault, gitleaks, dotenv; leak, commit, token, env, hardcoded, aws
supply chain: sbom, typosquatting, dependabot, npm audit, malicious package, dependency confusion, snyk; dependency, package, vulnerability, compromise, malicious, pin
owasp: csrf, ssrf, idor, sql injection, path traversal, clickjacking, cross site; sanitize, injection, attacker, unescaped, untrusted, script
compliance: gdpr, hipaa, pci, ccpa, soc, personal data, pii, audit trail, right forgotten, data retention; consent, privacy, auditor, erase, regulation
pentest: penetration, red team, burp, attack surface, exploit; attack, attacker, fuzz, bypass, hacker
api security: brute force, credential stuffing, hsts, csp, security header; abuse, throttle, bot, api, hammer
trading chart: candlestick, ohlc, tradingview; candle, chart, price, crosshair, volume
trading indicator: rsi, macd, ema, sma, vwap, atr, bollinger; moving average, indicator, candle, signal, price
trading logic: stop loss, take profit, trailing stop, position sizing, position size, slippage; trade, entry, bot, position, strategy
realtime market data: binance, coinbase, order book, ticker, price feed; quote, price, live, websocket, exchange, tick, reconnect
fintech money: ledger, pnl, double entry, multi currency, exchange rate; money, currency, cent, float, decimal, balance
quant backtest: sharpe, drawdown, sortino, walk forward; portfolio, volatility, historical, strategy, risk
multi tenant: row level security, rls, white label; organization, organisation, customer, workspace, isolate, subdomain, company
billing: stripe, paddle, lemonsqueezy, chargebee, dunning, metered; invoice, charge, usage, card, monthly, bill, customer
subscription plan: free trial, paywall, pricing tier, proration; recurring, trial, downgrade, upgrade, plan, tier, cancel, renewal, annual
feature flag: kill switch, feature toggle, launchdarkly, gradual rollout, dark launch; rollout, toggle, percent, beta, gradually
onboarding: product tour; welcome, wizard, checklist, signup, tour, guide
team invite: team member; seat, member, owner, admin, workspace, colleague, viewer, organization
cart: basket, shopper, coupon, promo code, discount code, wishlist; checkout, discount, quantity, guest, abandon
inventory: sku, warehouse, restock, oversell, backorder; reserve, product, unit, supplier
order fulfillment: shipment, refund, rma, courier, tracking number, packing slip; order, shipping, delivery, parcel, customer, cancel
payment: paypal, 3ds, sca, klarna, credit card, chargeback, adyen; card, charge, checkout, decline, wallet
llm integration: chatbot, gemini, ollama, language model, chat completion; model, prompt, completion, chat, stream
ai agent: tool calling, function calling, langgraph, crewai, multi agent; agent, tool, assistant, autonomous, conversation
rag retrieval: knowledge base, rerank, reranker; chunk, answer, question, document, cite, chatbot
embedding search: pgvector, pinecone, qdrant, weaviate, faiss, vector database, semantic search; cosine, vector, semantic, meaning, similar, search, recommend
prompt: few shot, chain thought, jailbreak, hallucinate, hallucination; model, instruction, answer
fine tuning: lora, qlora, finetune, training data, training set; train, dataset, model, labelled
sandbox: untrusted code, e2b, firecracker; execute, isolate, generated, snippet, safely
scraping extraction: scrape, scraper, crawl, crawler; website, html, extract, site
game physics: rigid body, hitbox, raycast, rapier, ragdoll; collision, collide, gravity, jump, wall, player, bounce, ball
game loop: frame rate, timestep, delta time, fps, requestanimationframe; game, frame, tick, pause
game audio: sound effect, sfx, web audio, soundtrack; sound, music, volume, mute, play, game
particle: explosion, confetti, emitter effect; spark, smoke, fire, trail, explode, rain, snow, dust
game camera: screen shake, third person; camera, follow, zoom, player, pan
game input: gamepad, joystick, wasd, key binding; controller, touch, keyboard, player, control, remap
game multiplayer: netcode, matchmaking, lobby, lag compensation; player, online, lag, match, room
game asset: gltf, glb, sprite sheet, texture atlas, draco; texture, asset, preload, sprite, mesh
game scene: main menu, pause menu; scene, level, menu, transition, game
game ecs: entity component; entity, enemy, system, bullet
webgl shader: glsl, wgsl, webgpu; gpu, vertex, fragment, lighting
threejs: three fiber, r3f; 3d, mesh, scene, material
i18n: rtl, pluralization, plural form, hreflang, language switcher; french, german, spanish, arabic, japanese, language, site, visitor
seo: sitemap, open graph, json ld, canonical url, meta tag, meta description, search engine, robots txt, rich result; google, rank, preview, crawl, share, index
cms: contentful, strapi, wordpress, headless cms; sanity, editor, draft, publish, marketing, article
blog: rss, atom feed, reading time; post, article, author, category, tag, archive
video repurpose: tiktok, youtube, reels; video, clip, caption, podcast, transcript
analytics tracking: posthog, mixpanel, amplitude, ga4, google analytics, tag manager, utm, pageview; track, click, event, visitor, segment
ab test experiment: split test, control group, multivariate; variant, experiment, conversion, convert, half, visitor, winner
funnel: conversion rate, churn; conversion, signup, abandon, purchase, retention, quit
dashboard: kpi, recharts; chart, metric, revenue, admin, graph, widget
statistics: confidence interval, chi square, regression analysis; correlation, outlier, sample, noise, significant
analytics sql: window function, cte, bigquery, snowflake, clickhouse; sql, query, monthly, weekly, revenue, active, cohort
data validation: data quality, dbt, great expectations, schema drift; malformed, etl, ingest, freshness, warehouse
chrome extension: manifest v3, content script, browser extension, web store; extension, popup, tab, browser, manifest, toolbar
`;
