import { expect, test } from "vitest";
import { isBroad, isRisky } from "../../src/plan/request.js";

const lines = (text) => text.trim().split("\n");

test.each(
  lines(`
Improve the app
make it faster
Make the onboarding experience better for new customers
CLEAN UP THE CODEBASE
Modernise our Node.js service
Optimize performance
The dashboard feels clunky, can you look into it?
fix the bugs
Add search
add some new features
Build me a recipe sharing app
I want a marketplace for used bikes
Add billing, notifications and an admin panel
Update the frontend, the API and the database for teams
Get this project production-ready
Refactor the TypeScript code
We should do something about caching
Cải thiện hiệu năng của ứng dụng
Mejorar el rendimiento de la aplicación
Améliorer la qualité du code
Die Suche insgesamt verbessern
优化整个系统的性能和用户体验`),
)("broad: %s", (goal) => expect(isBroad(goal)).toBe(true));

test.each(
  lines(`
Add half(n) in src/half.js, which halves n
Improve the error message in src/cli.ts
Refactor parseConfig into two functions
Optimise load_users
Add a --verbose flag
Return 404 when the user does not exist
Fix the typo
Fix #123
Bump lodash
Make the export button download a CSV of the visible rows
Speed up the search by caching results per query
Cut the start-up time to under 200 ms
Add GET /health
Update the README
Show a spinner while the cart is loading
Sort the list of orders by date, newest first
The login API should lock the account in the database after 5 failures
Clean up src\\legacy
Rename the "Save" button
Thêm hàm half(n) vào src/half.js
Mostrar un aviso cuando el carrito esté vacío
在订单列表中添加按日期排序的按钮`),
)("not broad: %s", (goal) => expect(isBroad(goal)).toBe(false));

test.each(
  lines(`
Add half(n) in src/half.js, which halves n, for the authentication token's expiry
Let people log in with Google
Hash passwords with argon2
Fix the XSS in comments
Rotate the API keys
Make verifyJwt reject expired ones
Edit src/auth/guard.ts
Read DB_PASSWORD from the environment
Write a migration for the orders table
Add a status column to the orders table
Backfill missing invoice numbers
Drop the legacy_orders table
Purge all inactive accounts
Permanently delete old uploads
Production is down since this morning
Follow up on yesterday's outage
Export a customer's personal data on request
Mask credit card numbers in logs
Stop logging users' email addresses
Rename a field in the public REST API
Remove the v1 endpoints
This is a BREAKING CHANGE to the config format
Thêm xác thực hai lớp
Cambiar la contraseña por defecto
Supprimer les données personnelles
Sicherheitslücke im Upload schließen
修复密码重置的问题`),
)("risky: %s", (goal) => expect(isRisky(goal)).toBe(true));

test.each(
  lines(`
Add half(n) in src/half.js, which halves n
Show the author of each post
Count tokens in the lexer
Rename the design tokens
Add a drop-down for the sort order
Drop support for old browsers
Delete the unused helper
Truncate long titles
Use dependency injection in the mailer
Migrate the tests from Jest to Vitest
Split the parser without changing the public API
Tidy the router, with no breaking changes
Move images to the public folder
Add a column to the CSV export
Fix the memory leak in the cache
Add logging to the importer
Show the secretary's name
Keep the session list sorted
Fix an incidental typo
Thêm nút sắp xếp theo ngày`),
)("not risky: %s", (goal) => expect(isRisky(goal)).toBe(false));
