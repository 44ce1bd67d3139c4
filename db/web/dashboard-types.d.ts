// The answers of the dashboard's API, for tsc.

type DriftState = 'steady' | 'outlier' | 'unconfirmed' | 'drifted' | 'recovering';

interface Reading {
  run: number;
  created: string;
  value: number;
  baseline: number;
  low: number;
  high: number;
  state: DriftState;
}

/** A series at one of its readings. Only a flagged one has `worse`. */
interface Standing extends Reading {
  series: number;
  figure: string;
  mpi: string;
  setup: string;
  change: number;
  noise: number;
  baseline_runs: number;
  worse?: boolean;
  since?: string;
  runs?: number;
}

interface SeriesHistory {
  series: number;
  readings: Reading[];
  acceptances: {run: number; created: string; accepted: string; note?: string}[];
  more: boolean;
}

interface ListedRun extends Layout {
  id: number;
  cluster: string;
  mpi: string;
  created: string;
  warnings: number;
  files: string[];
  path?: string;
  drift: Standing[];
}

interface ListedMpi extends ListedRun { runs: number; series: Standing[] }
interface ListedCluster extends ListedRun { runs: number; mpis: ListedMpi[] }
interface RunPage { runs: ListedRun[]; more: boolean }

interface WatchedFigure { key: string; name: string; say: (value: number) => string; target?: string }
type Place = Record<string, string | number>;
