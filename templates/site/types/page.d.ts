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
  | "data-title"
  | "disabled"
  | "for"
  | "href"
  | "id"
  | "lang"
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
  cases: Case[];
  commits: Commit[];
  commitsBySha: Map<string, Commit>;
  stops: Stop[];
  /** The tracked branch's stops. They have the same numbers as in `stops`. */
  tracked: Stop[];
  hasSeveralTestbeds: boolean;
}

interface Case extends IndexCase {
  number: number;
}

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
  /** The positions of the points at which the hardware or the case's definition changed. */
  breaks: number[];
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
}
