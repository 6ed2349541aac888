// A real jsonl agent process that leaves its thinking to the test: it relays its input and output over a socket.
import { connect } from "node:net";

const socket = connect(process.argv[2]);
socket.write(`${JSON.stringify({ type: "hello", cwd: process.cwd(), pid: process.pid })}\n`);
process.stdin.pipe(socket, { end: false });
socket.pipe(process.stdout);
process.stdout.on("error", () => {});
socket.on("error", () => process.exit(1));
socket.on("end", () => process.stdout.write("", () => process.exit(0)));
