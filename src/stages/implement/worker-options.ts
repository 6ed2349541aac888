/** Who carries out a run's tasks. */
export interface WorkerOptions {
  workers: number;
  /** In place of the agent that the config gives workers and testers. */
  agent?: string;
}
