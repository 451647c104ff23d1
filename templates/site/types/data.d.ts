// The data files, as tracker/report/dashboard writes them. Change both sides together.
//
// A stop is one commit on one night of one branch. Branches, stops, commits and cases are referred to by
// their number, which is their position in their list. A night is a date such as "2026-03-09".
//
// A track is one metric of one case. Tracks are numbered through all the cases, in the index's order.
// A form is a case on certain hardware and with a certain definition, and a series is a metric of a form.
//
// Each branch has its own index, and its own files for cases, nights, levels and incidents. Their names
// begin with its number, as in 2-index.js, except for those of the main branch.

/** Each file is a script that adds its JSON to this object, compressed with zlib and written in Base64. */
declare var trackerData: Record<string, string>;

/** Rising numbers, each as its distance from the one before. */
type Gaps = number[];

type Status = "ok" | "failed" | "oom" | "timeout" | "skipped" | "missing";

/** One letter for each night or point. tracker/analysis/dashboard/cases.py lists the letters. */
type Marks = string;

/** The facts about a machine and its software, by name. */
type Environment = Record<string, string>;

type ChangedFact = [fact: string, before: string, after: string];

// site.js

interface SiteFile {
  project: string;
  repoUrl: string;
  aliases: [oldName: string, newName: string][];
  /** Units that stand in for each other, with their sizes, and the figure from which a larger one is used. */
  ladders: { most: number; units: [name: string, size: number][] }[];
  /** A smaller net change is called neither worse nor better. */
  notable: number;
  latestPair: [base: string, head: string] | null;
  /** The main one comes first. */
  branches: SiteBranch[];
  /** `sha` is the nearest measured commit, and `distance` is negative if that comes before the tag. */
  tags: { name: string; sha: string; distance: number }[];
  commits: SiteCommit[];
  /** Those of all branches, in the order in which a chart draws them. */
  stops: SiteStop[];
  /** By language. */
  words: Record<string, Words>;
}

type Verdict = [sign: string, text: string];

interface SiteBranch {
  name: string;
  /** It goes on from the main branch's stops before this one. */
  fork: number;
  /** The cases that have a file, and the ids of its incidents. */
  cases: number[];
  incidents: number[];
  /** Of its latest night, by language. */
  verdicts: Record<string, Verdict>;
}

interface SiteCommit {
  sha: string;
  subject: string;
  repoUrl: string;
}

interface SiteStop {
  night: string;
  commit: number;
  branch: number;
}

// index.js

interface IndexFile {
  nights: string[];
  /** Where a net change starts that would reach back further than the nights. */
  start: string;
  /** Every branch lists the cases of all. */
  cases: IndexCase[];
  /** As they are on the latest night. */
  incidents: Incident[];
  /** By the incident's id. */
  events: Record<number, [night: string, kind: string][]>;
}

interface IndexCase {
  name: string;
  testbed: string;
  /** The caption of the report's table that holds the case. */
  group: string;
  /** Its suite, or else the first word of its name. */
  family: string;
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
  /** For a loss: the share of its level at which it has collapsed, which is worse though it is lower. */
  collapsed: number | null;
}

interface Incident {
  id: number;
  kind: "regression" | "improvement" | "failure" | "rounding";
  state: "suspected" | "open" | "accepted" | "recovered" | "dismissed";
  opened_on: string;
  closed_on: string | null;
  closed_by: string | null;
  closed_because: Ending | "accepted" | null;
  merged_into: number | null;
  split_from: number | null;
  testbed: string;
  cause: "code" | "machine" | null;
  good_commit: string | null;
  bad_commit: string;
  culprit: string | null;
  /** The first step at which the loss differs, if it was looked for. */
  diverges: { step: number } | null;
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
  /** The levels of each of `changes` when it was largest, if it has shrunk since. */
  peaks: (Levels | null)[];
  /** The night of the commit at which it recovered. */
  returnedOn: string | null;
  command: string;
  /** By language. */
  words: Record<string, IncidentWords>;
  /** The lines that are blamed, as a diff; and the patch that undoes them, if one is on offer. */
  hunks: string;
  patch: string | null;
}

interface Levels {
  before: number;
  after: number;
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
  /** The trials of a failure or of an output tell only whether the commit has the change. */
  kind: "speed" | "level" | "failure" | "output";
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
  /** For a culprit, its parent's figure and its own. */
  step: [before: number, after: number] | null;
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
  output?: CurveChange | DigestChange;
}

/** The two curves may differ in length. */
interface CurveChange {
  steps: number[];
  baseline: number[];
  found: number[];
}

interface DigestChange {
  steps: null;
  baseline: string;
  found: string;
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
  /** 1 is a failure or a changed output, where that is in question, and 0 is none. Null if the trial could not be made. */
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
  /** The exclusions, by their ids. */
  decisions: Record<number, Html>;
}

// night-NUMBER.js. Where it says so, incidents-NUMBER.js holds a list of incidents as they were on that night.

interface NightFile {
  /** By language. */
  words: Record<string, { verdict: Verdict; commits: Html; notes: { html: Html; testbed: string }[] }>;
  /** The worst comes first. `since` is the number of the file that has it, or null for the index. */
  incidents: [id: number, since: number | null][];
  /** The active incidents that the verdict calls new. */
  begun: number[];
  /** The largest comes first. */
  stacks: Stack[];
  /** For each track, the figure of the night's last commit, or else the last one before it. */
  values: (number | null)[];
  /** For each track. Null unless the night has a figure and a baseline. */
  baselines: (number | null)[];
  /** For each track, the mark of that figure. */
  verdicts: Marks;
}

/** Several active regressions of one series, with their total. */
interface Stack extends Levels {
  testbed: string;
  case: string;
  metric: string;
  /** The ids of the incidents, the oldest step first. */
  steps: number[];
}

// levels-NUMBER.js: each series' level on a night, as an end of a net change.

interface LevelsFile {
  series: Gaps;
  values: number[];
}

// case-NUMBER.js

interface CaseFile {
  params: Record<string, string | number | boolean>;
  /** One for each of the case's metrics in the index, in the same order. */
  tracks: MetricHistory[];
  lapses: UnusableResult[];
  exclusions: { stop: number; decision: number }[];
  changes: EnvironmentChange[];
}

/** Each field but `breaks` has one item for each point. */
interface MetricHistory {
  stops: Gaps;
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
  /** By the case's number, the id of the decision that excluded its result. */
  excluded: Record<number, number | undefined>;
  forms: Gaps;
  /** For each form, a position in `ComparingFile.outcomes`. A column that is all alike has only one item. */
  outcomes: number[];
  /** The series that have a figure. Each field below has an item for each of them, as in `CommitFigure`. */
  series: Gaps;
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
  /** For each series that is judged by its curves: where their changes hold. */
  curves: Record<number, Stretch[] | undefined>;
  /** The figures that measuring again, or a person, has found false. */
  refuted: { sha: string; series: number; incident: number }[];
  /** By the case's number: its last stop, if the main branch no longer measures it. */
  gone: Record<number, number | undefined>;
}

interface Outcome {
  status: Status;
  /** A position in `Words.reasons`. */
  reason: number;
  isDisturbed: boolean;
}

/** As `Threshold` in analysis/floors.py. */
type Floor = [relative: number, absolute: number, cap: number | null];

/** The positions at which one change of a curve holds. */
interface Stretch {
  first: number;
  /** It is null if the change has lasted. */
  end: number | null;
}

/** A place where an incident began or ended in one series, and half of its size. */
interface IncidentStep {
  series: number;
  position: number;
  half: number;
}
