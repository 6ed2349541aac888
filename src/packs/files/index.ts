export type { Pack } from "../types.js";
export { packNamed, resolveSteps } from "../workflows.js";
export { findPacks } from "./find.js";
export { type Guidance, openCatalog, readSkill } from "./guidance.js";
