// The part of plotly.js that the scripts use. Add any other option that you need.

declare namespace Plotly {
  function newPlot(
    box: HTMLElement,
    traces: Trace<number | string>[],
    layout: Layout,
    config: Config,
  ): Promise<Plot>;
  function purge(box: Element): void;
  function relayout(box: HTMLElement, changes: { "yaxis.range": [number, number] }): Promise<Plot>;

  interface Plot {
    layout: { xaxis: { range: [number, number] } };
    on(name: "plotly_click", listener: (event: { points: ClickedPoint[] }) => void): void;
    on(name: "plotly_relayout", listener: (changes: Record<string, unknown>) => void): void;
  }

  interface ClickedPoint {
    customdata?: string | null;
    hovertext?: string;
  }

  interface Config {
    responsive: boolean;
    displayModeBar: boolean;
    showTips: boolean;
    doubleClick: "reset";
  }

  interface Trace<X = number> extends TraceStyle {
    x: X[];
    y: number[];
    text?: string[];
    hovertext?: string[];
    customdata?: (string | null)[];
  }

  interface TraceStyle {
    mode?: "markers" | "lines" | "lines+markers" | "text";
    hoverinfo?: "text" | "skip";
    cliponaxis?: boolean;
    yaxis?: "y2";
    line?: Line;
    marker?: { symbol?: string; size: number; color?: string };
    fill?: "tonexty";
    fillcolor?: string;
    textfont?: Font;
  }

  interface Line {
    width: number;
    color?: string;
    dash?: string;
    shape?: "hvh";
  }

  interface Font {
    color: string;
    family?: string;
    size?: number;
  }

  interface Shape {
    type: "line" | "rect";
    x0: number;
    x1: number;
    yref: "paper";
    y0: number;
    y1: number;
    layer: "below";
    line: Line;
    fillcolor?: string;
  }

  interface Axis {
    automargin?: boolean;
    categoryarray?: string[];
    categoryorder?: "array";
    exponentformat?: "e";
    fixedrange?: boolean;
    gridcolor?: string;
    linecolor?: string;
    nticks?: number;
    overlaying?: "y";
    range?: [number, number];
    separatethousands?: boolean;
    showgrid?: boolean;
    showline?: boolean;
    tickangle?: number;
    tickcolor?: string;
    ticks?: "outside";
    ticksuffix?: string;
    ticktext?: string[];
    tickvals?: number[];
    title?: { text: string };
    type?: "category";
    visible?: boolean;
    zeroline?: boolean;
  }

  interface Layout {
    xaxis: Axis;
    yaxis: Axis;
    yaxis2?: Axis;
    shapes?: Shape[];
    margin?: { l: number; r: number; t: number; b: number };
    paper_bgcolor?: string;
    plot_bgcolor?: string;
    font?: Font;
    hoverlabel?: { align: "left"; bgcolor: string; bordercolor: string; font: Font };
    hovermode?: "closest";
    dragmode?: "zoom" | false;
    showlegend?: boolean;
  }
}
