import { says, signsOf } from "../../languages/table.js";
import type { Counts } from "../result.js";

const isTally = says("tally");
const WORDS = {
  passed: /(\d+) (?:tests? )?(?:pass|passed|passing|xpassed)\b/g,
  failed: /(\d+) (?:tests? )?(?:fail|failed|failing|errors?)\b/g,
  skipped: /(\d+) (?:tests? )?(?:skip|skipped|pending|todo|ignored|xfailed)\b/g,
};
const [TOTALS, COUNTS_ALONE] = [signsOf("total"), signsOf("countAlone")];
const [COVERAGE, PACKAGE_COVERAGE] = [signsOf("coverage"), signsOf("packageCoverage")];
const [saysTestsRan, saysStoppedEarly] = [says("testsRan"), says("stoppedEarly")];

const firstGroup = (patterns: readonly RegExp[], line: string) =>
  patterns.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);

const sum = (line: string, pattern: RegExp): number =>
  [...line.matchAll(pattern)].reduce((total, match) => total + Number(match[1] ?? match[2]), 0);

/** The totals that runners print, for where there is no report, and the coverage. */
export class Summary {
  counts: Counts | undefined;
  /** Something spoke of tests without saying how many ran. */
  mentionsTests = false;
  /** A build left out the modules after one that failed. */
  stoppedEarly = false;
  private unittestRan: number | undefined;
  private apart: { total?: string; passed?: string } = {};
  private coverage: number | undefined;
  private byPackage: { percent: number; packages: number } | undefined;

  /** The shares of several packages cannot be added up without their sizes. */
  get coveragePercent(): number | undefined {
    return this.coverage ?? (this.byPackage?.packages === 1 ? this.byPackage.percent : undefined);
  }

  read(line: string): void {
    if (line.length > 300) return;
    if (this.unittestRan !== undefined && /^(OK|FAILED|NO TESTS RAN)\b/.test(line)) {
      const failed = sum(line, /(?:\(|, )(?:failures|errors|unexpected successes)=(\d+)/g);
      this.addOutOf(this.unittestRan, failed, sum(line, /(?:skipped|expected failures)=(\d+)/g));
      this.unittestRan = undefined;
    }
    this.stoppedEarly ||= saysStoppedEarly(line);
    if (!/\d/.test(line)) return;
    const ran = /^Ran (\d+) tests? in /.exec(line)?.[1];
    if (ran) this.unittestRan = Number(ran);
    this.mentionsTests ||= saysTestsRan(line);
    if (!this.readCountAlone(line)) this.readCounts(line);
    this.readCoverage(line);
  }

  /** Its total leaves out the tests that were skipped. */
  private readCountAlone(line: string): boolean {
    const found = COUNTS_ALONE.map((pattern) => pattern.exec(line)?.groups).find(Boolean);
    if (!found) return false;
    const { total = this.apart.total, passed = this.apart.passed, skipped } = found;
    if (total && passed && skipped)
      this.add(Number(passed), Math.max(0, Number(total) - Number(passed)), Number(skipped));
    this.apart = skipped ? {} : { total, passed };
    return true;
  }

  private readCounts(line: string): void {
    if (!/pass|fail|skip|pending|todo|error|cancel|^OK|^Tests/i.test(line)) return;
    const [, word, count] = /^ℹ (pass|fail|cancelled|skipped|todo) (\d+)$/.exec(line) ?? [];
    // node-tap puts each number after its word.
    const byTap = /^# \{ total: \d+, (.*) \}$/.exec(line)?.[1]?.replace(/(\w+): (\d+)/g, "$2 $1");
    const tally = word ? `${count} ${word.replace("cancelled", "failed")}` : (byTap ?? line);
    if (word || byTap || isTally(line)) {
      this.add(sum(tally, WORDS.passed), sum(tally, WORDS.failed), sum(tally, WORDS.skipped));
      return;
    }
    const total = firstGroup(TOTALS, line);
    if (!total) return;
    this.addOutOf(
      Number(total),
      sum(line, /(\d+) (?:failures?|errors?|tests? failed)|(?:Failures|Errors|Failed): +(\d+)/g),
      sum(line, /(\d+) (?:pending|skips?|skipped|excluded)|(?:Skipped|Incomplete): +(\d+)/g),
    );
  }

  private readCoverage(line: string): void {
    if (!/[%|]/.test(line)) return;
    const percent = Number(firstGroup(COVERAGE, line));
    if (percent <= 100) this.coverage = percent;
    const share = Number(firstGroup(PACKAGE_COVERAGE, line));
    if (share <= 100) this.byPackage = { percent: share, packages: (this.byPackage?.packages ?? 0) + 1 };
  }

  private addOutOf(total: number, failed: number, skipped: number): void {
    this.add(Math.max(0, total - failed - skipped), failed, skipped);
  }

  private add(passed: number, failed: number, skipped: number): void {
    this.counts ??= { passed: 0, failed: 0, skipped: 0 };
    this.counts.passed += passed;
    this.counts.failed += failed;
    this.counts.skipped += skipped;
  }
}
