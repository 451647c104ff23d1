// The values that the scripts build for themselves and pass to each other.

/** What an element can hold. Lists are flattened, and empty items are left out. */
type Content = Node | string | false | null | undefined | Content[];

/** Text that is left out when it is empty. */
type OptionalText = string | false | null | undefined;

/** The attributes that the scripts set. Add any other that you need. */
type AttributeName =
  | "aria-current"
  | "aria-hidden"
  | "aria-label"
  | "checked"
  | "class"
  | "colspan"
  | "data-title"
  | "disabled"
  | "for"
  | "href"
  | "id"
  | "lang"
  | "max"
  | "min"
  | "placeholder"
  | "role"
  | "scope"
  | "selected"
  | "src"
  | "style"
  | "tabindex"
  | "title"
  | "type"
  | "value";

type Attributes = { [Name in AttributeName]?: string | number | boolean | null } & {
  [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void;
};

interface Column {
  title: string;
  isNumber?: boolean;
}

interface Choice {
  value: string;
  label: string;
}

/** The part of an address after the question mark. */
type AddressValues = Record<string, OptionalText | number | string[]>;

interface Route {
  view: string;
  query: URLSearchParams;
}

type View = (query: URLSearchParams) => Content | Promise<Content>;

/** What all branches share, and the index of one, with their parts linked to each other. */
interface Dashboard extends Omit<SiteFile, "branches" | "commits" | "stops">, Omit<IndexFile, "cases"> {
  branches: Branch[];
  branch: Branch;
  /** In the grid's order. */
  cases: Case[];
  casesByNumber: Case[];
  tracks: Metric[];
  commits: Commit[];
  commitsBySha: Map<string, Commit>;
  stops: Stop[];
  /** The branch's stops, after those that it goes on from. */
  line: Stop[];
  testbeds: string[];
  hasSeveralTestbeds: boolean;
}

interface Branch extends SiteBranch {
  number: number;
}

interface Case extends IndexCase {
  number: number;
  metrics: Metric[];
}

interface Metric extends IndexMetric {
  track: number;
}

/** What was known on the chosen night. */
interface KnownNight extends Omit<NightFile, "incidents"> {
  number: number;
  night: string;
  isLatest: boolean;
  incidents: Incident[];
}

type PlacedChange = Change & { start: Place; peak: Levels | null };

interface Commit extends SiteCommit {
  number: number;
  lastStop: number;
}

interface Stop {
  number: number;
  night: string;
  commit: Commit;
  branch: Branch;
}

/** Empty means that there is no clear change. */
type Direction = "worse" | "better" | "";

interface Point {
  stop: number;
  /** Whether the hardware or the case's definition has changed since the point before. */
  isBreak: boolean;
  value: number;
  baseline: number | null;
  bandWidth: number | null;
  direction: Direction;
}

interface CaseHistory extends Omit<CaseFile, "tracks"> {
  tracks: Point[][];
}

/** One metric of one case on one branch. */
interface Series {
  benchCase: Case;
  branch: Branch;
  caseHistory: CaseHistory;
  metric: Metric;
  points: Point[];
}

/** Another series on the same chart. */
interface Overlay {
  label: string;
  style: LineStyle;
  series: Series;
  /** It has the points of one tag, and is drawn as a level line. */
  isLevel?: boolean;
}

interface LineStyle {
  /** The name of a CSS class. */
  colour: string;
  /** The marker as a path from its middle, and as a character for the legend. */
  shape: string;
  sign: string;
  dash: string;
}

interface LegendItem {
  className: string;
  sign: string;
  text: string;
}

/** A part of an x axis, or of the stops, with both of its ends. */
interface Span {
  first: number;
  last: number;
}

/** The x axis has whole numbers, and each has a label. */
interface Chart {
  span: Span;
  labelAt: (x: number) => string[];
  /** It follows each number of the y axis. */
  suffix?: string;
  lines: ChartLine[];
  bands?: BandPoint[][];
  /** Lines across the whole chart: level ones, and upright ones. */
  levels?: { y: number; style: LineStyle }[];
  rules?: { x: number; className: string }[];
  shadings?: (Span & { className: string })[];
  events?: ChartEvent[];
}

interface ChartLine {
  style: LineStyle;
  isJoined: boolean;
  points: { x: number; y: number; describe: () => Description }[];
}

interface BandPoint {
  x: number;
  low: number;
  middle: number;
  high: number;
}

/** A sign at some share of the chart's height. */
interface ChartEvent {
  x: number;
  share: number;
  sign: string;
  className: string;
  describe: () => Description;
}

/** What hovering over a point shows, and what a click opens. */
interface Description {
  lines: OptionalText[];
  href?: OptionalText;
}

/** Where a chart's parts lie in its box, in pixels. */
interface Frame extends Span {
  left: number;
  right: number;
  /** From one position of the x axis to the next. */
  step: number;
  ticks: { value: number; text: string }[];
  has: (item: { x: number }) => boolean;
  x: (position: number) => number;
  y: (value: number) => number;
  atShare: (share: number) => number;
}

/** As in domain/net.py. */
type Fate = "lost" | "accepted" | "won_back" | "gained";

interface Net {
  changes: NetChange[];
  came: Case[];
  went: Case[];
  unlike: Case[];
}

interface NetChange {
  /** It is the same in the net change between any other two ends. */
  key: string;
  testbed: string;
  family: string;
  metric: Metric;
  cases: number;
  ratio: number;
}

/** A series' figure at one commit, with the judge's band and floor there. */
interface CommitFigure {
  value: number;
  /** In the main branch's order. */
  position: number;
  up: number;
  down: number;
  /** Whether `up` and `down` are logarithms. */
  isRatio: boolean;
  floor: Floor;
}

interface FormAtCommit extends Outcome {
  /** By the series' number. */
  figures: Map<number, CommitFigure>;
}

interface FormPair {
  benchCase: Case;
  form: number;
  base: FormAtCommit | undefined;
  head: FormAtCommit | undefined;
}

/**
 * A case has "failed" if it fails only at the head, and is "failing" if it fails at both. A case or a metric has
 * "vanished" if the head should have it too, and is otherwise "absent" if only one commit has it. It is "unlike"
 * if both have it and no figures compare.
 */
type RowKind = "failed" | "worse" | "vanished" | "better" | "failing" | "unlike" | "same" | "absent";

/** A row with no metric stands for the whole case. */
interface ComparedRow extends FormPair {
  kind: RowKind;
  series?: number;
  metric?: Metric;
  before?: number | undefined;
  after?: number | undefined;
}

interface ComparedCommits {
  base: Commit;
  head: Commit;
  files: CommitFile[];
  comparing: ComparingFile;
  /** The cases that have rows for several kinds of hardware or several definitions. */
  severalForms: Set<Case>;
}
