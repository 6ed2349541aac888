export type { Pack } from "../../core/packs/types.js";
export { packNamed, resolveSteps } from "../../core/packs/workflows.js";
export { findPacks } from "./find.js";
export { type Guidance, openShelf, readSkill } from "./guidance.js";
