export type { Pack, Skill } from "../../core/packs/types.js";
export { packNamed, resolveSteps } from "../../core/packs/workflows.js";
export { findPacks } from "./find.js";
export { type Guidance, loadGuidance, readSkill } from "./guidance.js";
