import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { Html } from './html.js';

export interface Point {
  name: string;
  x: number;
  y: number;
  xInterval?: [number, number];
  yInterval?: [number, number];
  /** Drawn in grey, as something to compare with. */
  baseline?: boolean;
}

const ACCENT = 'var(--accent)';

function draw(options: Plot.PlotOptions): Html {
  const { document } = parseHTML('<!doctype html><html><body></body></html>');
  return new Html(Plot.plot({ document, grid: true, ...options }).outerHTML);
}

const SCATTER = { width: 960, height: 520, marginLeft: 50, marginRight: 30, marginTop: 36, marginBottom: 44 };
const LABEL = { characterWidth: 6.8, height: 14, gap: 7 };

interface Box {
  left: number;
  top: number;
  width: number;
}

/** A label for each point, at the nearest place inside the plot that covers no other label and no point. */
function labels(points: Point[], xMost: number): Plot.Markish[] {
  const { width, height, marginLeft, marginRight, marginTop, marginBottom } = SCATTER;
  const centres = points.map(({ x, y }) => ({
    x: marginLeft + (x / xMost) * (width - marginLeft - marginRight),
    y: height - marginBottom - (y / 100) * (height - marginTop - marginBottom),
  }));
  const taken: Box[] = centres.map(({ x, y }) => ({ left: x - 5, top: y - LABEL.height / 2, width: 10 }));
  const isFree = (box: Box): boolean =>
    box.left >= marginLeft &&
    box.left + box.width <= width &&
    box.top >= marginTop - LABEL.height &&
    box.top + LABEL.height <= height - marginBottom &&
    taken.every(
      (other) =>
        Math.abs(other.top - box.top) >= LABEL.height ||
        other.left >= box.left + box.width ||
        box.left >= other.left + other.width,
    );
  return points.map((point, index) => {
    const { x, y } = centres[index];
    const length = point.name.length * LABEL.characterWidth;
    const places = [-10, 10, -24, 24, -38, 38, -52, 52].flatMap((dy) =>
      [LABEL.gap, -LABEL.gap].map((dx) => ({
        dx,
        dy,
        left: x + dx - (dx < 0 ? length : 0),
        top: y + dy - LABEL.height / 2,
        width: length,
      })),
    );
    const place = places.find(isFree) ?? places[0];
    taken.push(place);
    const { dx, dy } = place;
    return Plot.text([point], { x: 'x', y: 'y', text: 'name', dx, dy, textAnchor: dx < 0 ? 'end' : 'start' });
  });
}

/** Named points with their intervals. Both axes start at 0, and `y` ends at 100. */
export function scatter(points: Point[], xLabel: string, yLabel: string): Html {
  const xMost = Math.min(100, 10 * Math.ceil(Math.max(...points.map(({ x }) => x)) / 10 + 0.5));
  const colour = (point: Point): string => (point.baseline ? 'var(--faint)' : ACCENT);
  const bar = { stroke: colour, strokeOpacity: 0.55 };
  return draw({
    ...SCATTER,
    ariaLabel: `${yLabel} against ${xLabel}`,
    x: { label: xLabel, domain: [0, xMost] },
    y: { label: yLabel, domain: [0, 100] },
    color: { type: 'identity' },
    marks: [
      Plot.ruleY(points, { y: 'y', x1: (p: Point) => p.xInterval?.[0], x2: (p: Point) => p.xInterval?.[1], ...bar }),
      Plot.ruleX(points, { x: 'x', y1: (p: Point) => p.yInterval?.[0], y2: (p: Point) => p.yInterval?.[1], ...bar }),
      Plot.dot(points, {
        x: 'x',
        y: 'y',
        r: 4.5,
        fill: colour,
        title: (p: Point) => `${p.name}: ${p.y.toFixed(1)} at ${p.x.toFixed(2)}`,
      }),
      ...labels(points, xMost),
    ],
  });
}

export interface Curve {
  title: string;
  /** The line breaks between stages, whose losses are not comparable. */
  points: { step: number; value: number; stage: string }[];
  /** Whether the values run from 0 to 100. */
  percent: boolean;
}

/** One figure over a run's steps, with a dashed line at the step whose checkpoint was kept. */
export function curve({ title, points, percent }: Curve, lastStep: number, bestStep?: number): Html {
  return draw({
    width: 320,
    height: 190,
    marginLeft: 44,
    marginBottom: 36,
    marginTop: 12,
    ariaLabel: title,
    x: { label: 'step', domain: [0, lastStep], ticks: 4 },
    y: { label: null, ticks: 4, ...(percent ? { domain: [0, 100] } : { zero: true, nice: true }) },
    marks: [
      Plot.ruleX(bestStep === undefined ? [] : [bestStep], { stroke: 'var(--faint)', strokeDasharray: '4 3' }),
      Plot.line(points, { x: 'step', y: 'value', z: 'stage', stroke: ACCENT }),
      Plot.dot(points.length <= 40 ? points : [], { x: 'step', y: 'value', r: 2, fill: ACCENT }),
    ],
  });
}
