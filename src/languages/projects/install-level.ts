/**
 * `usual` is tried first. `lenient` is for when that fails, and `full` for when tests still lack something.
 * `none` leaves the project with what the machine and the user's checkout have.
 */
export const INSTALL_LEVELS = ["none", "usual", "lenient", "full"] as const;
export type InstallLevel = (typeof INSTALL_LEVELS)[number];
