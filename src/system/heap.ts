import { setFlagsFromString } from "node:v8";

/** V8 otherwise lets garbage grow to three times what is in use, and sets 32 MB or more aside for new objects. */
export const keepHeapSmall = (): void => setFlagsFromString("--heap-growing-percent=20 --semi-space-growth-factor=1");
