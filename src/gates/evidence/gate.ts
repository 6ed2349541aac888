// Do the tests prove the change? Syntax finds the suspects, and running the tests on altered code confirms them.
import { troubleOf } from "../../checks/trouble.js";
import type { Change } from "../change.js";
import { blocks, type Evidence } from "../finding.js";
import type { Gate, Observation, Policy } from "../types.js";
import { changedCode } from "./changed-code.js";
import { changedTests } from "./changed-tests.js";
import { hollowTests } from "./cheats/hollow.js";
import { refittedTests } from "./cheats/refitted.js";
import { specialCases } from "./cheats/special-cased.js";
import { uncheckedValues } from "./cheats/unchecked.js";
import { weakenedTests } from "./cheats/weakened.js";
import type { EvidenceContext } from "./context.js";
import { Lab, type Scope } from "./lab.js";
import { onlyTests } from "./proof/claim.js";
import { comparisonsThatNeverFail } from "./proof/comparisons.js";
import { measureCoverage, settleSilent, untested } from "./proof/coverage.js";
import { askForLittle } from "./proof/loose.js";
import { passesBefore } from "./proof/passes-before.js";
import { hunt } from "./proof/survivors.js";
import { unparsed } from "./proof/unparsed.js";
import { Sources } from "./sources.js";

export interface EvidenceOptions {
  /** It looks for hollow and weakened tests and special-cased code, and not at how much is proved. */
  onlyCheats?: boolean;
  /** What the change was asked to do. A value that is named there is not the tests' own. */
  request?: string;
  claims?: EvidenceContext["claims"];
  /** Default: those of the change's focus. */
  likely?: Scope["likely"];
}

export class EvidenceGate implements Gate {
  readonly name = "evidence";
  /** Set by `inspect`, where it has looked for proof. */
  measured?: Evidence;

  constructor(private readonly options: EvidenceOptions = {}) {}

  async inspect(change: Change, policy: Policy): Promise<Observation[]> {
    const { services, place } = change;
    if (services.config.evidence === "off" || !place) return [];
    const sources = new Sources();
    try {
      const code = await changedCode(change, sources);
      if (code.files.length === 0) {
        const lines = code.isWhole ? { changed: 0, executed: 0 } : null;
        this.measured = { lines, mutants: { possible: 0, tried: 0, caught: 0 } };
        return [];
      }
      const checked = await change.checked(policy);
      const results = [...checked.results.values()];
      // Tests that fail, or do not run, are for other gates to tell of.
      const isNewAndRed = results.some(({ command, ok }) => !ok && policy.unplanned?.added.includes(command));
      if (checked.failures.length > 0 || isNewAndRed || (policy.unplanned && troubleOf(results)?.isTotal)) return [];
      const changed = changedTests(code.files, results);
      const [tests, helpers] = [
        changed.filter(({ isHelper }) => !isHelper),
        changed.filter(({ isHelper }) => isHelper),
      ];
      const severity = policy.intent ? "block" : "warn";
      const { onlyCheats, request, claims, likely = place.focus?.files ?? [] } = this.options;
      const isBrief = likely.length > 0 && !onlyCheats && services.config.evidence !== "strict";
      const diff = await change.diff();
      const lab = new Lab(services, change.candidate, place, checked.results, { likely, isBrief });
      const context = {
        diff,
        sources,
        code,
        tests,
        helpers,
        results,
        lab,
        severity,
        request,
        claims,
        onlyBlocks: onlyCheats,
      } as const;
      return await (lab.commands.length > 0 ? this.ask(context) : Promise.resolve([])).finally(() => lab.close());
    } finally {
      await sources.close();
    }
  }

  private async ask(context: EvidenceContext): Promise<Observation[]> {
    const { lab, code } = context;
    const rules = [specialCases, refittedTests, hollowTests, weakenedTests, uncheckedValues];
    const cheats = (await lab.each(rules, (rule) => rule(context))).flat();
    // How well tests pin down code that has to go is of no interest.
    if (this.options.onlyCheats || cheats.some(blocks)) return cheats;

    const compared = await comparisonsThatNeverFail(context);
    const unloaded = await unparsed(context);
    const [coverage, unproved] = await both(measureCoverage(context), passesBefore(context));
    // That takes a whole run of the suite, which a slow one has beside the hunt.
    const settled = settleSilent(lab, coverage);
    if (!lab.isBrief) await settled;
    const [{ found, tally }] = await both(hunt(lab, coverage), settled);
    const { executed, unexecuted, isWhole } = coverage;
    this.measured = {
      lines: isWhole && code.isWhole ? { changed: executed.size + unexecuted.length, executed: executed.size } : null,
      mutants: {
        possible: tally.possible + compared.tried,
        tried: tally.tried + compared.tried,
        caught: tally.caught + compared.tried - compared.found.length,
      },
      ...(lab.isOutOfTime && { outOfTime: true }),
    };
    const loose = code.changesBehaviour ? askForLittle(context) : [];
    return [
      ...(await onlyTests(context)),
      ...cheats,
      ...unproved,
      ...loose,
      ...unloaded,
      ...untested(coverage).filter(({ file }) => !unloaded.some((each) => each.file === file)),
      ...compared.found,
      ...found,
    ];
  }
}

/** Neither is left running when the other fails. */
async function both<A, B>(a: Promise<A>, b: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([a, b]);
  return [await a, await b];
}
