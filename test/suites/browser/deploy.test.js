import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { serve, site } from "../../deploy/site.js";

/** Whatever its filter, a PNG's first pixel is stored as it is. */
function firstPixel(png) {
  const data = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString("latin1", at + 4, at + 8) === "IDAT")
      data.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  return [...inflateSync(Buffer.concat(data)).subarray(1, 4)];
}

test("a deploy's screenshot shows the page that went live, once its scripts have drawn it", async () => {
  const draw = 'setTimeout(() => (document.body.style.background = "rgb(0, 128, 255)"), 3000)';
  const files = { "page.html": `<body>New<script>${draw}</script></body>` };
  const box = await site({ files, checks: [], deploy: { screenshot: true } });
  const { report } = await box.gaffer("deploy", "staging", "--json");
  expect(report.deploy.status).toBe("success");
  expect(firstPixel(readFileSync(report.deploy.screenshot))).toEqual([0, 128, 255]);
});

test("a page that keeps a request open still gets its screenshot", async () => {
  const url = await serve((request, response) => {
    if (request.url !== "/") return;
    response.setHeader("content-type", "text/html");
    response.end(
      '<link rel="icon" href="data:,"><body style="background: rgb(0, 128, 255)"><script>fetch("/poll")</script>',
    );
  });
  const box = await site({ checks: [], deploy: { screenshot: true } });
  const { report } = await box.gaffer("deploy", "staging", "--json", "--url", url);
  expect(firstPixel(readFileSync(report.deploy.screenshot))).toEqual([0, 128, 255]);
});
