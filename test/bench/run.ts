// `npm run bench -- [--short] [topic...]` runs the modules beside this one, and prints one table.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { formatTable } from "../../host/base/format.ts";
import { type Benchmark, disposeProjects, isShort, type Row, roundCount } from "./support/measure.ts";

const allTopics = readdirSync(new URL(".", import.meta.url)).flatMap(
  (file) => /^(?!run\.)(.*)\.ts$/.exec(file)?.[1] ?? [],
);
const shortTopics = ["start", "marketplace", "hooks", "mcp", "subagent"];
const namedTopics = process.argv.slice(2).filter((argument) => argument !== "--short");
const topics = namedTopics.length > 0 ? namedTopics : isShort ? shortTopics : allTopics;

const formatFigure = (value: number): string => value.toFixed(Math.abs(value) < 20 && !Number.isInteger(value) ? 1 : 0);

const formatRow = ({ label, piVersion, unit, value, baseline, limit }: Row): string[] => [
  label,
  piVersion?.name ?? "",
  `${formatFigure(value)} ${unit === "count" ? "" : unit}`,
  baseline ? `${baseline[0]}: ${formatFigure(baseline[1])}` : "",
  baseline ? (value / baseline[1]).toFixed(2) : "",
  limit === undefined ? "" : `${formatFigure(limit)} ${value <= limit ? "met" : "MISSED"}`,
];

const rows: string[][] = [];
for (const topic of topics) {
  console.error(`Measuring ${topic}`);
  const benchmark: Benchmark = (await import(`./${topic}.ts`)).default;
  try {
    for await (const row of benchmark()) {
      rows.push(formatRow(row));
      console.error(`  ${formatRow(row).filter(Boolean).join(" | ")}`);
    }
  } catch (error) {
    // The other topics' minutes of work are still worth printing.
    console.error(error);
    process.exitCode = 1;
  } finally {
    await disposeProjects();
  }
}
console.log(`\nLower quartiles of ${roundCount} interleaved rounds on ${cpus().length} x ${cpus()[0].model}\n`);
console.log(formatTable([["Measure", "Pi", "Ours", "Baseline", "Ratio", "Target"], ...rows]));
