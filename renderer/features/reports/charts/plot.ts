interface Plot {
  text: (value: number) => string;
  /** A shorter form, for the axis. */
  tick?: (value: number) => string;
  /** The top of the axis, unless a value passes it. */
  top?: number | undefined;
  stacked?: boolean | undefined;
  /** The axis has ticks only at whole numbers. */
  whole?: boolean;
  /** The distances between ticks that are round in this unit, rising, where decimal ones are not. */
  steps?: number[] | undefined;
}

export interface Bars extends Plot {
  kind: 'bars';
  labels: string[];
  series: { label: string; values: (number | null)[] }[];
  horizontal?: boolean;
  /** Is given the place of the label whose bar was clicked. */
  onPick?: (place: number) => void;
}

export interface Lines extends Plot {
  kind: 'lines';
  series: { label: string; points: [time: number, value: number][] }[];
  from: number;
  to: number;
  /** Points further apart are not joined. */
  gapMs: number;
}
