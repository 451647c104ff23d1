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

/** The index, with its parts linked to each other. */
interface Dashboard extends Omit<IndexFile, "cases" | "commits" | "stops"> {
  /** In the grid's order. */
  cases: Case[];
  tracks: Metric[];
  commits: Commit[];
  commitsBySha: Map<string, Commit>;
  stops: Stop[];
  /** The tracked branch's stops. They have the same numbers as in `stops`. */
  tracked: Stop[];
  hasSeveralTestbeds: boolean;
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

type PlacedChange = Change & { start: Place };

interface Commit extends IndexCommit {
  number: number;
  lastStop: number;
}

interface Stop extends Omit<IndexStop, "commit"> {
  commit: Commit;
}

/** Empty means that there is no clear change. */
type Direction = "worse" | "better" | "";

interface Point {
  stop: number;
  /** It rises by one wherever the hardware or the case's definition changed. */
  era: number;
  value: number;
  baseline: number | null;
  bandWidth: number | null;
  direction: Direction;
}

/** One metric of one case. */
interface Series {
  benchCase: Case;
  caseHistory: CaseHistory;
  metric: Metric;
  points: Point[];
}

/** Another case's series on the same chart. */
interface Overlay {
  label: string;
  style: LineStyle;
  series: Series;
}

interface LineStyle {
  /** The name of both a CSS variable and a class. */
  colour: string;
  /** Plotly's name for the marker. */
  symbol: string;
  /** The same marker as a character, for the legend. */
  sign: string;
  dash: string;
}

interface LegendItem {
  className: string;
  sign: string;
  text: string;
}

interface Chart {
  traces: Plotly.Trace<number | string>[];
  layout: Plotly.Layout;
  /** The range of the y axis that suits a part of the x axis. */
  valuesBetween?: (first: number, last: number) => [number, number] | null;
}

/** A series' figure at one commit, with the judge's band and floor there. */
interface CommitFigure {
  value: number;
  /** In the tracked branch's order. */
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
  comparing: ComparingFile;
  /** The cases that have rows for several kinds of hardware or several definitions. */
  severalForms: Set<Case>;
}
