// The shapes that the scripts share, for tsc. Result is result.json, and Run a row of the API's lists.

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
}

interface Collective {
  name: string;
  sized_by_block: boolean;
  timings: number;
  errors: Record<string, number>;
  left_out: {algorithm: string; reason: string; assumptions?: string[]}[];
  candidates: (Choice & {target: string; admitted: boolean})[];
  sizes: number[];
  layouts: LayoutData[];
}

interface Verdict {
  collective: string;
  rules: number;
  result: string;
  raced?: string;
  calls?: number;
  withdrawn?: number;
  unraced?: number;
  gain?: number;
  gain_low?: number;
  gain_high?: number;
  reason?: string;
}

interface Target {
  rules: number;
  unverified_rules: number;
  switch_on?: string;
  collectives: Verdict[];
  overall_calls?: number;
  overall_gain?: number;
  overall_gain_low?: number;
  overall_gain_high?: number;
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

type Run = Headline & {
  id: number;
  cluster: string;
  mpi: string;
  created: string;
  warnings: number;
  runs?: number;
  drift: {figure: Figure; change: number}[];
};

interface View { result: Result; target: string; collective: Collective; layout: LayoutData }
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
