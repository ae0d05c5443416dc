import uPlot from 'uplot';

type Sample = { at: string; isAfterGap: boolean } & Record<string, number | null>;

const HEIGHT = 190;
const COLOURS = ['--accent', '--warn', '--bad'];
const charts = new Map<HTMLElement, uPlot>();

const colour = (name: string): string => getComputedStyle(document.body).getPropertyValue(name);
const compact = new Intl.NumberFormat('en', { notation: 'compact' });

/** The places of the values that no line reaches, which must show as points. */
function loneValues(values: (number | null | undefined)[]): number[] {
  const places = [...values.keys()].filter((place) => values[place] !== undefined);
  const isValue = (index: number): boolean => typeof values[places[index] ?? -1] === 'number';
  return places.filter((_place, index) => isValue(index) && !isValue(index - 1) && !isValue(index + 1));
}

/** uPlot breaks a line at null, and draws it on through undefined, such as the response time while none came. */
function valuesOf(samples: Sample[], key: string): (number | null | undefined)[] {
  return samples.flatMap((sample) => [...(sample.isAfterGap ? [null] : []), sample[key] ?? undefined]);
}

function timesOf(samples: Sample[]): number[] {
  return samples.flatMap(({ at, isAfterGap }) => {
    const time = Date.parse(at) / 1000;
    return isAfterGap ? [time - 1, time] : [time];
  });
}

function create(box: HTMLElement, labels: string[]): uPlot {
  const line = { stroke: () => colour('--line'), width: 1 };
  const axis = { stroke: () => colour('--muted'), grid: line, ticks: line };
  const series = labels.map((label, index) => ({
    label,
    stroke: () => colour(COLOURS[index] ?? '--accent'),
    width: 2,
    points: { show: false, filter: (chart: uPlot, at: number) => loneValues(Array.from(chart.data[at] ?? [])) },
  }));
  const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
  const options: uPlot.Options = {
    width: box.clientWidth,
    height: HEIGHT,
    padding: [8, 28, 0, 0],
    legend: { live: false },
    series: [{ label: 'Time' }, ...series],
    scales: { y: { range: (_chart, _min, max) => [0, Math.max(max * 1.1, 1)] } },
    axes: [
      { ...axis, space: 90, size: 30, values: (_chart, times) => times.map((time) => clock.format(time * 1000)) },
      { ...axis, size: 44, values: (_chart, values) => values.map((value) => compact.format(value)) },
    ],
  };
  box.replaceChildren();
  const chart = new uPlot(options, [], box);
  new ResizeObserver(() => chart.setSize({ width: box.clientWidth, height: HEIGHT })).observe(box);
  charts.set(box, chart);
  return chart;
}

/** Each box names its series in `data-series`, as keys of a sample and their labels. */
export async function drawCharts(): Promise<void> {
  const source = document.querySelector<HTMLElement>('[data-history]');
  if (!source || document.hidden) return;
  const { samples } = (await (await fetch(source.dataset['history'] ?? '')).json()) as { samples: Sample[] };
  if (samples.length < 2) return;
  for (const box of source.querySelectorAll<HTMLElement>('[data-series]')) {
    const series = JSON.parse(box.dataset['series'] ?? '{}') as Record<string, string>;
    const values = Object.keys(series).map((key) => valuesOf(samples, key));
    const chart = charts.get(box) ?? create(box, Object.values(series));
    chart.setData([timesOf(samples), ...values]);
  }
}
