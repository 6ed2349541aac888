// Built as a file of its own: a script that was compiled from a code cache cannot call `import()`.
import { pathToFileURL } from "node:url";

export const importFile = (path: string): Promise<{ default?: unknown }> => import(pathToFileURL(path).href);
