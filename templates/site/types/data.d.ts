// The data files, as tracker/report/dashboard/data.py and words.py write them. Change both sides together.
//
// A stop is one commit on one night. Stops, commits and cases are referred to by their number, which is
// their position in the index's list. A night is a date such as "2026-03-09".

/** Each data file is a script that adds its content to this object, under its own name. */
declare var trackerData: Record<string, unknown>;

type Status = "ok" | "failed" | "oom" | "timeout" | "skipped" | "missing";

/** One letter for each night or point. tracker/analysis/grid.py lists the letters. */
type Marks = string;

/** The facts about a machine and its software, by name. */
type Environment = Record<string, string>;

type Difference = [fact: string, before: string, after: string];

// index.js

interface IndexFile {
  project: string;
  repoUrl: string;
  aliases: [oldName: string, newName: string][];
  latestPair: [base: string, head: string] | null;
  nights: string[];
  commits: IndexCommit[];
  /** The tracked branch's stops come first, in order. */
  stops: IndexStop[];
  cases: IndexCase[];
  incidents: Incident[];
  /** By language. */
  words: Record<string, Words>;
}

interface IndexCommit {
  sha: string;
  subject: string;
  repoUrl: string;
}

interface IndexStop {
  night: string;
  commit: number;
  /** Empty for the tracked branch. */
  branch: string;
}

interface IndexCase {
  name: string;
  testbed: string;
  /** The caption of the report's table that holds the case. */
  group: string;
  axes: Record<string, string>;
  /** How the case ended on each night. */
  marks: Marks;
  metrics: Metric[];
}

interface Metric {
  name: string;
  unit: string;
  better: "lower" | "higher";
  /** The usual width of the noise band: a share of the level, and a least amount. */
  band: [share: number, least: number] | null;
  /** One for each night. Empty if the metric is not watched. */
  marks: Marks;
  latest: [stop: number, value: number] | null;
  /** The metric's position among the report's columns. */
  rank: number;
  secondary: boolean;
}

interface Incident {
  id: number;
  kind: "regression" | "improvement" | "failure";
  state: "suspected" | "open" | "accepted" | "recovered" | "dismissed";
  opened_on: string;
  closed_on: string | null;
  closed_because: Ending | "accepted" | null;
  merged_into: number | null;
  split_from: number | null;
  testbed: string;
  cause: "code" | "machine" | null;
  good_commit: string | null;
  bad_commit: string;
  culprit: string | null;
  /** Null, like `ends`, if the incident was not measured again. */
  search: Finding | null;
  ends: [good: string, bad: string] | null;
  summary: string;
  note: string | null;
  environment: Record<string, { before: string; after: string }>;
  changes: Change[];
  /** Where each of `changes` begins. */
  starts: Place[];
  command: string;
}

type Ending =
  | "recovered"
  | "passed"
  | "refuted"
  | "withdrawn"
  | "unmeasured"
  | "dismissed"
  | "merged"
  | "split";

interface Place {
  night: string;
  sha: string;
}

type Change = MetricChange | FailureChange;

interface CaseChange {
  case: string;
  flaky: boolean;
  recovered_on: string | null;
  ended_because: Ending | null;
}

interface MetricChange extends CaseChange {
  metric: string;
  unit: string;
  before: number;
  after: number;
}

interface FailureChange extends CaseChange {
  metric: null;
  unit: null;
  before: null;
  after: null;
}

interface Finding {
  verdict: "culprit" | "no_change" | "inconclusive";
  culprit: string | null;
  culprits: string[];
  steps: Culprit[];
  range: { good: string; bad: string } | null;
  outcome: "code" | "machine" | "persists" | "gone" | "flaky" | "unsure";
  obstacle: string | null;
  /** The case and the metric that decided. A failure has no metric. */
  case: string | null;
  metric: string | null;
  trials: Trial[];
  operators: Operator[];
  traces: string[];
}

interface Culprit {
  sha: string;
  parent: string;
  subject: string;
  before: number;
  after: number;
  pull_request: number | null;
}

interface Trial {
  case: string;
  sha: string;
  stage: "retry" | "confirm" | "search" | "check" | "vouch";
  /** In a failure's incident, 1 is a failure and 0 a pass. Null if the trial could not be made. */
  value: number | null;
  reason: string;
  metric: string;
  unit: string;
}

interface Operator {
  name: string;
  before_ms: number;
  after_ms: number;
}

/** Text that Python has rendered as safe HTML. Only `sentence` puts it on the page. */
type Html = string;

interface Words {
  /** By key, such as "site.overview" or "metric.latency". */
  phrases: Record<string, string>;
  verdict: [sign: string, text: string];
  commits: Html;
  notes: Html[];
  reasons: Html[];
  /** By the incident's id. */
  incidents: Record<number, { summary: string; closed: string | null; evidence: Html[] }>;
}

// case-NUMBER.js

interface CaseHistory {
  params: Record<string, string | number | boolean>;
  /** One for each of the case's metrics in the index, in the same order. */
  tracks: MetricHistory[];
  lapses: UnusableResult[];
  changes: EnvironmentChange[];
}

/** Each field but `breaks` has one item for each point. */
interface MetricHistory {
  stops: number[];
  values: number[];
  baselines: (number | null)[];
  /** The noise band's width on either side of the baseline. */
  widths: (number | null)[];
  /** Empty if the metric is not watched. */
  verdicts: Marks;
  /** The positions of the points at which the hardware or the case's definition changed. */
  breaks: number[];
}

interface UnusableResult {
  stop: number;
  /** "ok" means that the measurement was disturbed. */
  status: Status;
  /** A position in `Words.reasons`. */
  reason: number;
}

interface EnvironmentChange {
  stop: number;
  differences: Difference[];
}

// commit-NUMBER.js

interface CommitFile {
  /** By testbed. */
  environments: Record<string, Environment>;
  /** One for each case in the index, or null if the case was not measured at this commit. */
  cases: ([status: Status, era: number] | null)[];
  /** The figures of each measured case in turn, one for each of its metrics. */
  figures: (number | null)[];
}
