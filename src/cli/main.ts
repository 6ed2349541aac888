#!/usr/bin/env node
const { main } = await import("./program.js");
await main(process.argv);

export {};
