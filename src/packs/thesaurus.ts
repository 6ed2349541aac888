/**
 * People name a tool or a symptom ("FCM", "shoppers") where a pack names its subject ("push notification", "cart").
 * Each line is `subject: cues; hints; setting`. One cue implies the subject. A hint is ambiguous, so it takes a second
 * hint or a word of the setting. A phrase must have no word of GRAMMAR, since those are dropped before matching.
 */
export const THESAURUS = `
accessibility: screen reader, blind, voiceover, talkback, nvda, alt text, tab order, focus trap, focus ring, skip link, keyboard navigation, keyboard user, assistive, low vision, visually impaired, deaf, disability; keyboard, focus, mouse, announce, eyesight, tab key, contrast; label, navigate, stuck, reach, dialog, menu, dropdown, button, banner, form, text
animation: framer, gsap, keyframe, parallax, lottie, reduced motion, micro interaction, easing curve; fade, slide, glide, bounce, transition, hover, motion, stagger, abrupt; scroll, smooth, smoothly, spring, drawer, panel, card, menu, button, page, sidebar, appear, toast
color palette: color scheme, color blind, brand color, accent color, contrast ratio; contrast, shade, brand, hue, pastel; color, blue, green, grey, gray, pick, choose
design system token: dark mode, dark theme, light theme, css variable, storybook, border radius, style guide; theme, spacing, shadow, tailwind, padding, hex, shade, button; consistent, inconsistent, unify, hardcoded, standardize, color, different
visual style aesthetic: visual direction, art direction, brand identity; aesthetic, look, bland, vibe; template, modern, premium, trustworthy, professional
typography: line height, type scale, serif, letter spacing, body text; heading, headline; font, readable, weight, pair, size, paragraph
web vitals: lighthouse, lcp, cls, inp, ttfb, layout shift, first paint, pagespeed, bundle size, code splitting, render blocking; homepage, home page, lazy, bundle, 3g, jump, first screen, page load, site load; page, image, slow, second, load, phone, mobile, forever
landing page: hero section, testimonial, cta, waitlist, marketing page, marketing site, social proof; hero, homepage, marketing, launch; pricing, page, site, visitor, pitch
react component: prop drilling, render prop, usestate, useeffect, usememo, rerender, jsx; prop, react; hook, render, component, lag, slow, state
api endpoint: restful, rest api, openapi, swagger, pagination, paginate, grpc, trpc, graphql; status code, route, http, resolver, crud; rest, post, patch, response, return, version, client
auth session: two factor, 2fa, mfa, totp, otp, passkey, webauthn, magic link, saml, oidc, openid, refresh token, oauth, jwt, okta, auth0, keycloak, authenticator, password reset, forgot password; password, session, cookie, signup; token, account, reset, forgot, user, hash, email, expire, change
cache: redis, memcached, ttl, etag, stampede, thundering herd, revalidation, varnish; stale, invalidate, evict, recompute, recalculate, refetch, rarely change, hot key, cdn; expire, request, response, minute, hour, result, database, page, visit
database query: prisma, drizzle, sqlalchemy, typeorm, sequelize, activerecord, orm, foreign key, connection pool, read replica, slow query, soft delete, table scan, composite index, unique constraint; sql, query, migration, transaction, dbtable, million row; schema, deadlock, seed, join, million, index, table, slow, row, page
database migration: alembic, flyway, knex, liquibase, alter table; migration, backfill, nullable, column; table, dbtable, schema, downtime
background job queue: bullmq, celery, sidekiq, rabbitmq, sqs, dead letter, cron job, task queue, message queue; nightly, background, queue, cron, digest, outside request, block request, midnight; schedule, job, worker, email, retry, send, report, upload
middleware: cors, request id, correlation id, interceptor, graceful shutdown, error handler; route, incoming request, log request; request, handler, log, gzip, compress
cli wrapper: cli client, command line client; cli, command line, terminal; api, backend, service, endpoint
docker: docker compose, base image, multi stage, podman, containerize, containerise, distroless; container, alpine, healthcheck, image; compose, root, volume, gb, slim, rebuild, reinstall, production, registry
ci cd pipeline: github actions, gitlab ci, gitlab pipeline, jenkins, circleci, buildkite, travis, continuous integration, continuous delivery, blue green, canary deploy, semantic release; pull request, pr, deploy, staging, gitlab, github, push, publish; pipeline, merge, lint, workflow, automatically, test, tag, main
kubernetes: ingress, kustomize, argocd, eks, gke, aks, configmap, statefulset, liveness, readiness probe, hpa, crashloopbackoff; cluster, replica, autoscale; namespace, node, rolling, traffic
monitoring alert: prometheus, grafana, datadog, sentry, opentelemetry, pagerduty, slo, uptime, oncall, distributed tracing, loki, jaeger, error rate, p99, p95; alert, metric, latency, outage, incident, production; trace, page, site, slack, server, service, notice, know, log
server setup: nginx, caddy, systemd, vps, reverse proxy, load balancer, firewall, droplet, pm2, fail2ban, hetzner, ufw; ubuntu, debian, ssh, reboot, ec2; server, harden, provision, box, fresh, vm
ssl domain: certbot, dns, cname, custom domain; certificate, cert, subdomain, www, padlock; domain, renew, expire, browser, redirect, site
terraform infrastructure: pulumi, cloudformation, cdk, opentofu, ansible, vpc, iac; aws, gcp, azure, cloud, iam, s3, rds; bucket, provision, console, hand, reproducible, drift
serverless edge: cloudflare workers, aws lambda, cold start, durable object, edge function, wrangler, cloud function, deno deploy; lambda, vercel, cloudflare, netlify; edge, function, worker, region
chaos resilience: fault injection, circuit breaker, failover, game day, toxiproxy; resilient, survive, outage, degrade, purpose, deliberately; inject, kill, simulate, happen, dependency, service, database
push notification: fcm, apns, onesignal, firebase messaging; notification, notify, remind, reminder, lock screen, badge, buzz; phone, device, iphone, android, ios, closed, mobile
deep link: universal link, app link, url scheme, assetlinks; tap, link, url; app, screen, installed, safari
app store: play store, google play, testflight, app review; apple, rejection, listing, screenshot; submit, reject, privacy, ios, android, store
ios build signing: xcode, fastlane, provisioning profile, code signing, cocoapods, ipa; ios; archive, certificate, sign, build, upload
native bridge: turbo module, native module, platform channel, jsi, expo module, healthkit; native, swift, kotlin; bluetooth, sdk, nfc, javascript, js, expo
ota update: codepush, eas update; hotfix, store review, app review, app store, store release, resubmit, reinstall app; fix, wait, js, javascript, rollback, skip
flutter: dart, riverpod, pubspec; widget, bloc
react native: flatlist, flashlist, hermes, reanimated, metro bundler, react navigation, expo router; android, ios, iphone; screen, scroll, navigation
secret: api key, aws key, ssh key, access key, private key, vault, gitleaks, dotenv, trufflehog; leak, hardcoded, plain text, plaintext, password, env; commit, token, aws, repo, repository, key, git
supply chain: sbom, typosquatting, typosquat, dependabot, npm audit, malicious package, dependency confusion, snyk, slsa, postinstall; vulnerability, compromise, malicious, hijack, provenance, tamper, trust, backdoor; dependency, package, pin, npm, lockfile, library
owasp: csrf, ssrf, idor, sql injection, path traversal, clickjacking, cross site, access control, security review, security audit, script tag; sanitize, injection, attacker, unescaped, untrusted, unauthorized; script, id, url, html, input, read, see
compliance: gdpr, hipaa, pci, ccpa, soc, personal data, pii, audit trail, right forgotten, data retention, phi; consent, privacy, auditor, erase, regulation, regulator, eu, patient; law, evidence, record, data, legal
pentest: penetration, red team, burp, attack surface, bug bounty; exploit, attack, attacker, fuzz, bypass, hacker; break, try, staging, login, endpoint
api security: brute force, credential stuffing, hsts, csp, security header, content security policy, rate limit; abuse, throttle, hammer, flood, spam; bot, api, endpoint, ip, login, request
defense depth validation: defense depth, defence depth; layer, bypass, slip; validate, invalid, bad data
trading chart: candlestick, ohlc, tradingview; candle, crosshair, chart; price, volume, zoom
technical indicator: rsi, macd, ema, sma, vwap, atr, bollinger, ichimoku; moving average, indicator, candle, oscillator, crossover; signal, price, tick
trading logic: stop loss, take profit, trailing stop, slippage, trading bot; trade, sell, position; entry, bot, strategy, buy, profit, loss, percent
trading experiment backtest: paper trading, overfit strategy; backtest, tweak; parameter, strategy, hypothesis
realtime market data: binance, coinbase, kraken, order book, price feed; ticker, websocket, reconnect, quote, tick, live; price, exchange, feed
fintech money: ledger, pnl, double entry, multi currency, exchange rate; money, currency, cent, penny, balance, decimal; float, round, account, transfer, amount, interest
quant backtest: sharpe, drawdown, sortino, walk forward, position sizing, position size, kelly criterion; portfolio, volatility, monte carlo, risk; historical, strategy, trade, return, capital
multi tenant: row level security, rls, white label; organization, organisation, workspace, company, isolate, unauthorized, subdomain; customer, separate, see, leak, data, own
billing: stripe, paddle, lemonsqueezy, lemon squeezy, chargebee, dunning, metered; invoice, charge, bill; usage, card, monthly, customer, seat, month
subscription plan: free trial, paywall, pricing tier, proration, pricing page, cancel plan, paid plan; recurring, trial, downgrade, tier, renewal, annual, yearly, premium, pro, membership, change plan, upgrade plan; upgrade, plan, cancel, monthly, month, customer, paid
feature flag: kill switch, feature toggle, launchdarkly, gradual rollout, dark launch; rollout, toggle, beta, gradually, redeploy, redesign, percent user; percent, roll, feature, staff, switch, switchable, turn, enable, customer
onboarding: product tour, empty state, first time user; welcome, wizard, checklist, tour, walkthrough, newcomer, signup; guide, first, blank, empty, lost, step
team invite: team member; seat, member, owner, admin, colleague, coworker, viewer; workspace, organization, team, permission, account, join
cart: basket, shopper, coupon, promo code, discount code, wishlist, voucher, guest checkout; checkout, discount, abandon, bag, buy; quantity, guest, item, visitor, remember
inventory: sku, restock, oversell, oversold, backorder; warehouse, sold, sell, reserve, supplier, shelf; product, unit, item, last, left, quantity, sale, low
order fulfillment: shipment, refund, rma, courier, tracking number, packing slip, order status, order confirmation; shipping, delivery, parcel, dispatch, buyer, purchase; order, customer, cancel, return, deliver
payment: paypal, 3ds, sca, klarna, chargeback, adyen, apple pay, google pay, bank transfer; credit card, card, charge, checkout, decline; wallet, twice, customer, accept, fraud
llm integration: chatbot, gemini, ollama, language model, chat completion, chatgpt, mistral, llama; prompt, completion, chat, model; stream, cheaper, provider, reply, answer
ai agent: tool calling, function calling, langgraph, crewai, multi agent, mcp server; agent, assistant, autonomous; tool, conversation, remember, state, human, approval, schedule
deep research: deep research; research, investigate; source, cite, web, topic, agent
rag retrieval: knowledge base, rerank, reranker; chunk, answer, cite, chatbot, bot, assistant, ask question; question, document, article, wiki, handbook, manual, pdf, doc
embedding search: pgvector, pinecone, qdrant, weaviate, faiss, vector database, semantic search, hybrid search; cosine, semantic, meaning, synonym, similar, recommend; vector, search, keyword, product, article
llm prompt: few shot, chain thought, jailbreak, hallucinate, hallucination; model, llm; instruction, answer, ignore, tone
fine tuning: lora, qlora, finetune, training data, training set; train, dataset; model, labelled, labeled, example
sandbox: untrusted code, e2b, firecracker, gvisor, generated code; execute, snippet, submission, safely, untrusted; isolate, generated, code, script, server
web extraction scraping: scrape, scraper, crawler; crawl, website, competitor, web page; html, extract, site, pull, structured
physics: rigid body, hitbox, raycast, rapier, ragdoll, collider; collision, collide, gravity, bounce, tumble, friction, crate, ball, player; jump, wall, floor, fall, realistic, realistically, character
game loop: frame rate, timestep, delta time, fps, requestanimationframe, refresh rate, 144hz; game; hz, display, frame, tick, pause, faster, speed, monitor
audio sfx: sound effect, sfx, web audio, soundtrack, footstep, spatial audio; sound, music, mute, louder; volume, play, game, player, level, enemy
particle: explosion, confetti, emitter effect; spark, smoke, trail, explode, rain, snow, dust, debris; fire, effect, hit, enemy, player
camera: screen shake, third person; camera, zoom, shake; follow, player, pan, character, view, screen
gamepad touch input handling: gamepad, input buffering, joystick, wasd, coyote time, xbox; remap, rebind, key binding, controller, player, jump; touch, keyboard, control, press, key, unresponsive
multiplayer: netcode, matchmaking, lobby, lag compensation, rubber banding; player, opponent, friend; online, lag, match, room, cheat, teleport, ping, internet
asset pipeline gltf: gltf, glb, sprite sheet, texture atlas, draco, ktx2; texture, preload, sprite, mesh; asset, load, download, compress, model, level
scene: main menu, pause menu, pause screen, title screen; scene, game; level, menu, transition
ecs: entity component; entity, enemy, bullet; system, inheritance, thousand
webgl shader: glsl, wgsl, webgpu, draw call; gpu, vertex, fragment, lighting
threejs: three fiber, r3f; 3d, mesh; scene, material, model, browser, viewer, rotate, light
i18n: rtl, plural form, hreflang, language switcher; french, german, spanish, arabic, japanese, portuguese, chinese, korean, italian, dutch, hebrew, hindi, vietnamese, language; site, visitor, app, storefront, page, offer, currency, english
seo: sitemap, open graph, json ld, canonical url, meta tag, meta description, search engine, robots txt, rich result, search console, link preview, rich snippet; google, linkedin, twitter, facebook, organic, bing; rank, preview, crawl, share, index, page, result, traffic
cms: contentful, strapi, wordpress, headless cms, pocketbase; sanity, editor, draft, marketing; publish, article, edit, developer, copy
blog: rss, atom feed, reading time; post, article, author; category, tag, archive, related, comment
mdx: contentlayer; markdown, article, post; interactive, component, embed, syntax highlighting
video repurpose: tiktok, youtube, reels; video, podcast, webinar, clip; caption, transcript, short, vertical, cut
engagement scoring: virality, viral; engagement, headline, hook; score, post, draft, rank
analytics tracking: posthog, mixpanel, amplitude, ga4, google analytics, tag manager, utm, pageview; track, click, visitor, campaign; event, segment, record, measure, feature, button
ab test experiment: split test, control group, multivariate; variant, experiment, conversion, winner, convert better, perform better; half, visitor, headline, version, button
funnel: conversion rate, churn, ltv, lifetime value, dropoff; conversion, signup, abandon, retention; purchase, quit, step, leave, lose, week, drop
dashboard: kpi, drilldown, recharts; chart, revenue, mrr, metric; admin, graph, widget, overview, glance, page, screen
statistics: confidence interval, chi square, regression analysis, sample size; correlation, outlier, noise, significant, chance, fluke; sample, real, difference
analytics sql: window function, cte, bigquery, snowflake, clickhouse, redshift; sql, query; monthly, weekly, revenue, active, cohort, average, running total
data validation: data quality, dbt, great expectations, schema drift; etl, ingest, freshness, warehouse, anomaly; malformed, null, duplicate, row, bad, garbage
chrome extension: manifest v3, manifest v2, content script, browser extension, web store; extension, popup, toolbar; tab, browser, manifest, page, google, site
extension storage: chrome storage; extension, popup; setting, preference, remember, forget, persist, sync, quota, lose, restart
`;
