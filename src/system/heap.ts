import { setFlagsFromString } from "node:v8";

/** V8 otherwise lets garbage grow to three times what is in use before it collects any. */
export const keepHeapSmall = (): void => setFlagsFromString("--heap-growing-percent=20");
