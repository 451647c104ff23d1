// The data files, as tracker/report/dashboard/data.py and words.py write them. Change both sides together.
//
// A stop is one commit on one night. Stops, commits and cases are referred to by their number, which is
// their position in the index's list. A night is a date such as "2026-03-09".
//
// A track is one metric of one case. Tracks are numbered through all the cases, in the index's order.
// A form is a case on certain hardware and with a certain definition, and a series is a metric of a form.

/** Each data file is a script that adds its content to this object, under its own name. */
declare var trackerData: Record<string, unknown>;

type Status = "ok" | "failed" | "oom" | "timeout" | "skipped" | "missing";

/** One letter for each night or point. tracker/analysis/dashboard/cases.py lists the letters. */
type Marks = string;

/** The facts about a machine and its software, by name. */
type Environment = Record<string, string>;

type ChangedFact = [fact: string, before: string, after: string];

// index.js

interface IndexFile {
  project: string;
  repoUrl: string;
  aliases: [oldName: string, newName: string][];
  /** Units that stand in for each other, with their sizes, and the figure from which a larger one is used. */
  ladders: { most: number; units: [name: string, size: number][] }[];
  latestPair: [base: string, head: string] | null;
  nights: string[];
  commits: IndexCommit[];
  /** The tracked branch's stops come first, in order. */
  stops: IndexStop[];
  cases: IndexCase[];
  /** As they are on the latest night. */
  incidents: Incident[];
  /** By the incident's id. */
  events: Record<number, [night: string, kind: string][]>;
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
  /** Its position in the grid. */
  rank: number;
  axes: Record<string, string>;
  /** How the case ended on each night. */
  marks: Marks;
  metrics: IndexMetric[];
}

interface IndexMetric {
  name: string;
  unit: string;
  better: "lower" | "higher";
  /** One for each night. Empty if the metric is not watched. */
  marks: Marks;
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
  /** Null if the incident was not measured again. */
  search: Finding | null;
  /** The same trials by commit, and those of the search for the commit that ended the incident. */
  searched: Search | null;
  fixSearched: Search | null;
  packages: PackageChange[];
  summary: string;
  note: string | null;
  environment: Record<string, { before: string; after: string }>;
  changes: Change[];
  /** Set if the commits that were measured again are those of the suites' own repository. */
  suitesUrl: string | null;
  /** Where each of `changes` begins. */
  starts: Place[];
  command: string;
  /** By language. */
  words: Record<string, IncidentWords>;
  /** The lines that are blamed, as a diff; and the patch that undoes them, if one is on offer. */
  hunks: string;
  patch: string | null;
}

interface IncidentWords {
  summary: string;
  closed: string | null;
  evidence: Html[];
  explanations: Html[];
  /** What undoing the lines showed. */
  patch: Html | null;
}

/** A version is null where the package was not installed. */
interface PackageChange {
  name: string;
  before: string | null;
  after: string | null;
  blamed: boolean;
  last_good?: string | null;
  first_bad?: string | null;
}

interface Search {
  case: string;
  metric: string;
  unit: string;
  kind: "speed" | "level" | "failure";
  suitesUrl: string | null;
  isGain: boolean;
  /** Otherwise only the two ends were measured. */
  isBisected: boolean;
  /** The oldest comes first. */
  commits: SearchedCommit[];
}

interface SearchedCommit {
  sha: string;
  subject: string;
  roles: ("start" | "end" | "parent" | "culprit")[];
  /** How many commits lie between it and the one before it in the list, if that is known. */
  untriedBefore: number | null;
  level: number | null;
  isBad: boolean | null;
  trials: Trial[];
}

type Ending =
  | "recovered"
  | "passed"
  | "refuted"
  | "withdrawn"
  | "unmeasured"
  | "carried"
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
  explanations: { site: { source: string } }[];
  counts: { name: string; before: number; after: number }[];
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
  reasons: Html[];
}

// night-NUMBER.js. Where it says so, incidents-NUMBER.js holds a list of incidents as they were on that night.

interface NightFile {
  /** By language. */
  words: Record<string, { verdict: [sign: string, text: string]; commits: Html; notes: Html[] }>;
  /** The worst comes first. `since` is the number of the file that has it, or null for the index. */
  incidents: [id: number, since: number | null][];
  /** The active incidents that the verdict calls new. */
  begun: number[];
  /** For each track, the night's figure, or else the last one before it. */
  values: (number | null)[];
  /** For each track. Null unless the night has a figure and a baseline. */
  baselines: (number | null)[];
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
  differences: ChangedFact[];
}

// commit-NUMBER.js

interface CommitFile {
  /** By testbed. */
  environments: Record<string, Environment>;
  failedBuilds: [testbed: string, reason: number][];
  forms: number[];
  /** For each form, a position in `ComparingFile.outcomes`. A column that is all alike has only one item. */
  outcomes: number[];
  /** The series that have a figure. Each field below has an item for each of them, as in `CommitFigure`. */
  series: number[];
  values: number[];
  positions: number[];
  up: number[];
  down: number[];
  isRatio: boolean[];
  /** Positions in `ComparingFile.floors`. */
  floors: number[];
}

// comparing.js

interface ComparingFile {
  /** For each form, its case's number and its hardware. */
  cases: number[];
  hardware: string[];
  /** For each series, its form and its track. */
  forms: number[];
  tracks: number[];
  outcomes: Outcome[];
  floors: Floor[];
  steps: IncidentStep[];
  /** The figures that measuring again, or a person, has found false. */
  refuted: { sha: string; series: number; incident: number }[];
}

interface Outcome {
  status: Status;
  /** A position in `Words.reasons`. */
  reason: number;
  isDisturbed: boolean;
}

/** As `Threshold` in analysis/floors.py. */
type Floor = [relative: number, absolute: number, cap: number | null];

/** A place where an incident began or ended in one series, and half of its size. */
interface IncidentStep {
  series: number;
  position: number;
  half: number;
}
