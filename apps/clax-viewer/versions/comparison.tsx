import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Version } from "../../../capabilities/clax/protocol/wire.ts";
import { encodePath } from "../shared/encode-path.ts";
import { fetchText } from "../state/api.ts";
import { useLiveQuery } from "../state/hooks.ts";
import { Tabs } from "../ui/controls.tsx";
import { type ComparisonMode, computeChanges } from "./differences.ts";

interface ComparisonProps {
  before: Version;
  after: Version;
}

const maxComparedBytes = 2_000_000;

export function Comparison({ before, after }: ComparisonProps): VNode {
  const [mode, setMode] = useState<ComparisonMode>("text");
  const changedPaths = Object.keys({ ...before.files, ...after.files }).filter(
    (path) => before.files[path]?.sha256 !== after.files[path]?.sha256,
  );
  if (changedPaths.length === 0) return <p class="muted">No file differs.</p>;
  return (
    <>
      <div class="row">
        <Tabs options={{ text: "Text", source: "Source" }} value={mode} onSelect={setMode} />
      </div>
      {changedPaths.map((path) => (
        <FileComparison key={`${before.n} ${after.n} ${path}`} {...{ before, after, path, mode }} />
      ))}
    </>
  );
}

type FileProps = ComparisonProps & { path: string; mode: ComparisonMode };

function FileComparison({ before, after, path, mode }: FileProps): VNode {
  const files = [before, after].flatMap((version) => version.files[path] ?? []);
  const isComparable = files.every(
    ({ content_type, size }) => /^text\/|json|javascript|xml/.test(content_type) && size <= maxComparedBytes,
  );
  const isHtml = files.every(({ content_type }) => content_type.startsWith("text/html"));
  const status = files.length === 2 ? "Changed" : after.files[path] ? "Added" : "Removed";
  return (
    <>
      <p class="row">
        <strong class="truncate">{path}</strong> <span class="chip">{status}</span>
      </p>
      {isComparable && <FileChanges {...{ before, after, path }} mode={isHtml ? mode : "source"} />}
    </>
  );
}

function FileChanges({ before, after, path, mode }: FileProps): VNode | null {
  const loadFile = ({ artifact_id, n, files }: Version): Promise<string> | string =>
    files[path] ? fetchText(`/api/artifacts/${artifact_id}/versions/${n}/files/${encodePath(path)}`) : "";
  const { data, error } = useLiveQuery(path, { on: [] }, () => Promise.all([loadFile(before), loadFile(after)]));
  const changes = useMemo(() => data && computeChanges(...data, mode), [data, mode]);

  if (!data) return error ? <p class="danger">{error.message}</p> : null;
  if (!changes) return <p class="muted">This file has too many changes to show.</p>;
  if (!changes.some(({ added, removed }) => added || removed))
    return <p class="muted">The text is the same. Source shows the other changes.</p>;
  return (
    <pre class={`changes ${mode}`}>
      {changes.map(({ added, removed, value }, index) => {
        const Tag = added ? "ins" : removed ? "del" : "span";
        return <Tag key={index}>{value}</Tag>;
      })}
    </pre>
  );
}
