import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { project } from "../support/project.js";
import { scratch } from "../support/repo.js";

/** A real server on loopback. Gives its address. */
export async function serve(answer) {
  const server = createServer(answer);
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

const SHIP = `const fs = require("node:fs");
console.log("To", process.env.GAFFER_DEPLOY_TARGET);
const page = fs.readFileSync("page.html", "utf8");
fs.appendFileSync(process.env.SITE + "/deploys", page + "\\n");
if (page.includes("unshippable")) throw new Error("the upload was refused");
fs.writeFileSync(process.env.SITE + "/live", page);
`;

/** A project whose deploy command copies `page.html` to a server, which fails while that page says "broken". */
export async function site({ files, deploy, checks = ["grep -qv untested page.html"] } = {}) {
  const folder = scratch();
  const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : "");
  writeFileSync(join(folder, "live"), "old");
  const url = await serve((_, response) => {
    response.writeHead(read("live").includes("broken") ? 500 : 200, { "content-type": "text/html" }).end(read("live"));
  });
  const target = { command: "node ship.cjs", url, ...deploy };
  const box = project({
    files: { "ship.cjs": SHIP, "page.html": "one", ...files },
    config: {
      checks,
      deploy: {
        startSeconds: 0,
        watchSeconds: 0.2,
        screenshot: false,
        targets: { staging: target, production: target },
      },
    },
    env: { SITE: folder },
  });
  return { ...box, url, live: () => read("live"), deploys: () => read("deploys").split("\n").filter(Boolean) };
}
