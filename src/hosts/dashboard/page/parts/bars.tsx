import { BarController, BarElement, CategoryScale, Chart, Legend, LinearScale, Tooltip } from "chart.js";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";

Chart.register(BarController, BarElement, CategoryScale, LinearScale, Legend, Tooltip);

interface BarsProps {
  title: string;
  labels: string[];
  series: { label: string; data: number[]; colour: "accent" | "second" | "muted"; stack?: string }[];
  /** The values are shares, from 0 to 1, and the bars lie on their side. */
  areShares?: boolean;
}

export function dayLabels(days: readonly { day: string }[]): string[] {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, {
    month: "short",
    day: "numeric",
    timeZone: "UTC",
  });
  return days.map(({ day }) => format.format(new Date(day)));
}

/** A bar chart, with the same figures in words for a screen reader. */
export function Bars({ title, labels, series, areShares = false }: BarsProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const { lang, dataset } = document.documentElement;
  const described = labels
    .map(
      (label, index) => `${label}: ${series.map((each) => `${each.label} ${each.data[index]}`).join(", ")}`,
    )
    .join("; ");
  useEffect(() => {
    if (!canvas.current) return undefined;
    const style = getComputedStyle(canvas.current);
    const colourOf = (name: string): string => style.getPropertyValue(`--${name}`);
    Chart.defaults.color = colourOf("quiet");
    Chart.defaults.font.family = style.fontFamily;
    const format = areShares
      ? { style: "percent" as const, minimumFractionDigits: 0, maximumFractionDigits: 0 }
      : { maximumFractionDigits: 0 };
    const values = {
      beginAtZero: true,
      max: areShares ? 1 : undefined,
      suggestedMax: 4,
      border: { display: false },
      grid: { color: colourOf("line") },
      ticks: { maxTicksLimit: 5, format, precision: areShares ? 2 : 0 },
    };
    const names = {
      grid: { display: false },
      border: { color: colourOf("line") },
      ticks: { maxRotation: 0 },
    };
    const stacked = series.some(({ stack }) => stack);
    const chart = new Chart(canvas.current, {
      type: "bar",
      data: {
        labels,
        datasets: series.map(({ colour, ...each }) => ({
          ...each,
          backgroundColor: colourOf(colour),
          borderRadius: 3,
          maxBarThickness: 22,
        })),
      },
      options: {
        locale: lang,
        animation: false,
        maintainAspectRatio: false,
        indexAxis: areShares ? "y" : "x",
        interaction: { mode: "index", intersect: false, axis: areShares ? "y" : "x" },
        scales: {
          [areShares ? "x" : "y"]: { ...values, stacked },
          [areShares ? "y" : "x"]: { ...names, stacked },
        },
        plugins: { legend: { align: "end", labels: { boxWidth: 10, boxHeight: 10 } } },
      },
    });
    return () => chart.destroy();
  }, [described, lang, dataset.theme]);
  return (
    <div class="chart" style={{ height: areShares ? `${76 + 48 * labels.length}px` : "220px" }}>
      <canvas ref={canvas} role="img" aria-label={`${title}. ${described}`} />
    </div>
  );
}
