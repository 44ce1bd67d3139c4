// The shapes that the scripts share, for tsc. Result is result.json.

declare const Chart: any;

type Content = Node | string | false | null | undefined | Content[];

interface Layout { nodes: number; ppn: number }
interface Choice { algorithm: string; segment?: number; fanout?: number; radix?: number }
interface Rule extends Choice { from_bytes: number; basis?: string; verified?: boolean }
interface Ruleset { times_ranks: boolean; blocks: {from_ppn: number; from_ranks: number; rules: Rule[]}[] }
interface LinkSeries extends Layout { quantity: string; bytes_us: [number, number][] }

interface LayoutData extends Layout {
  measured: [candidate: number, bytes: number, us: number, timings: number][];
  predicted_us: (number | null)[][];
  other_sizes?: number[];
  other_predicted_us?: (number | null)[][];
  reasons?: Record<string, {advice: string; sizes: number[]}[]>;
}

interface Collective {
  name: string;
  sized_by_block: boolean;
  timings: number;
  errors: Record<string, number>;
  left_out: {algorithm: string; reason: string; assumptions?: string[]}[];
  candidates: (Choice & {target: string; admitted: boolean; obstacle?: string})[];
  sizes: number[];
  layouts: LayoutData[];
}

interface Race extends Layout, Choice { bytes: number; default_us: number; tuned_us: number }

interface Measured {
  gain?: number;
  gain_low?: number;
  gain_high?: number;
  overall_gain?: number;
  overall_gain_low?: number;
  overall_gain_high?: number;
}

interface Verdict extends Measured {
  collective: string;
  rules: number;
  result: string;
  raced?: string;
  races?: Race[];
  calls?: number;
  withdrawn?: number;
  unraced?: number;
  reason?: string;
  advice?: string;
  possible_gain?: number;
}

interface CostlyCall extends Layout, Choice {
  collective: string;
  bytes: number;
  share: number;
  gain: number;
  advice?: string;
}

interface Application {
  default_s: number;
  tuned_s: number;
  gain: number;
  saved_s?: number;
  saved_share?: number;
  raced_share?: number;
  run_s?: number;
  most_saved_s?: number;
  split?: Record<string, number>;
  costliest?: CostlyCall[];
}

interface Target extends Measured {
  rules: number;
  unverified_rules: number;
  switch_on?: string;
  verify?: string;
  install?: string;
  collectives: Verdict[];
  overall_calls?: number;
  application?: Application;
}

type Figure = 'latency_us' | 'bandwidth_mb_per_s' | 'library_gain' | 'selector_gain';
type Headline = {nodes: number; ppn: number; path?: string} & {[figure in Figure]?: number};

interface Result {
  cluster: string;
  mpi: string;
  created: string;
  colltune: string;
  timings: number;
  search?: string;
  assumptions: string[];
  warnings: string[];
  thinned: string[];
  headline: Headline;
  provenance: Record<string, string>[];
  parameters: Record<string, Record<string, unknown>[]>;
  links: LinkSeries[];
  faults: (Choice & Layout & {collective: string; bytes: number; fault: string})[];
  verification: Record<string, Target>;
  decisions: Record<string, Record<string, Ruleset>>;
  collectives: Collective[];
  files: {name: string; text: string}[];
}

interface Gain { mean: number; low?: number; high?: number; calls?: number }
interface Gains { predicted: boolean; overall?: Gain; tuned?: Gain }

/** A way to deploy a tuning. Its worth is the workload's gain, or else the overall one. */
interface Way { key: string; target: Target; gains: Gains; worth: number; readiness: Readiness; assumptions: string[] }
type Readiness = 'ready' | 'unproved' | 'slight' | 'outdated' | 'study' | 'empty';

interface Stretch { from: number; below: number }
interface Region extends Stretch {
  rule: Rule;
  times_ranks: boolean;
  from_ppn: number;
  to_ppn: number;
  from_ranks: number;
  to_ranks: number;
}
interface Evidence { level: 'proved' | 'timed' | 'predicted'; races: Race[]; timed: number[] }
interface Call { bytes: number; predicted_us: (number | null)[] }

/** What the reader has chosen: as the address has it, and as the result does. */
type ReportPlace = {collective?: string; target?: string; layout?: string; bytes?: string};
type Go = (change: ReportPlace) => void;
interface View { result: Result; target: string; collective: Collective; layout: LayoutData; call: Call }

interface Look { colour: string; ink: string; marker: string; symbol: string }
interface Point { x: number; y: number }

interface Axis {
  say: (value: number) => string;
  sayExactly?: (value: number) => string;
  title?: string;
  log?: 2 | 10;
  range?: object;
  ticks?: object;
}
