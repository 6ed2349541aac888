export default globalThis[Symbol.for("gaffer.vitest")];
