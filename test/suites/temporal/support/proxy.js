import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** Stands before the server. It delivers the first request that holds `text`, and keeps back all answers until it comes again. */
export async function losesAnswerTo(text, address) {
  const [host, port] = address.split(":");
  const proxy = { requests: 0 };
  const links = [];
  const server = createServer((near) => {
    const far = connect(Number(port), host);
    links.push({ near, far });
    far.on("data", (data) => near.write(data));
    near.on("data", (data) => {
      if (data.includes(text) && ++proxy.requests === 1) far.pause();
      else if (proxy.requests > 1) for (const link of links) link.far.resume();
      far.write(data);
    });
    for (const socket of [near, far]) socket.on("error", () => {}).on("close", () => [near.end(), far.end()]);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    for (const { near, far } of links) for (const socket of [near, far]) socket.destroy();
    server.close();
  });
  return Object.assign(proxy, { address: `127.0.0.1:${server.address().port}` });
}

/** Stands before the server. From `cut` until `mend`, it drops every connection. */
export async function breakableWayTo(address) {
  const [host, port] = address.split(":");
  const sockets = [];
  let isCut = false;
  const server = createServer((near) => {
    if (isCut) return near.destroy();
    const far = connect(Number(port), host);
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => {
    cut();
    server.close();
  });
  return { address: `127.0.0.1:${server.address().port}`, cut, mend: () => (isCut = false) };
}
