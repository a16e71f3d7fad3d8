import { ListChecks, Plus } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Queue, Report } from "../../../capabilities/clax/protocol/wire.ts";
import { fetchAllPages, requestApi } from "../state/api.ts";
import { useAppState } from "../state/app-state.ts";
import { useLiveQuery, useTitle } from "../state/hooks.ts";
import { ActionButton, EmptyState, Tabs } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { BodyField, Field, Form } from "../ui/form.tsx";
import { ReportCard } from "./report-card.tsx";

export function Queues({ queueId }: { queueId: string | undefined }): VNode {
  const { navigate } = useAppState();
  const queues = useLiveQuery<{ queues: Queue[] }>("/api/queues", { on: ["queue"] }).data?.queues;
  const selectedQueue = queueId ? queues?.find(({ id }) => id === queueId) : queues?.[0];
  const [isCreating, setCreating] = useState(false);
  useTitle("Queues");

  async function createQueue(fields: FormData): Promise<void> {
    const { queue } = await requestApi<{ queue: Queue }>("POST", "/api/queues", Object.fromEntries(fields));
    setCreating(false);
    navigate(`/queues/${queue.id}`);
  }

  return (
    <div class="stack column">
      <div class="row">
        <h1 class="grow">Queues</h1>
        <button type="button" onClick={() => setCreating(true)}>
          <Plus /> New queue
        </button>
      </div>
      {queues?.length === 0 && (
        <EmptyState icon={ListChecks} title="No queues yet">
          A queue holds problem reports. Agents that watch it claim them one by one and propose fixes.
        </EmptyState>
      )}
      <nav class="row wrap" aria-label="Queues">
        {queues?.map(({ id, name }) => (
          <a key={id} class="chip" data-colour="purple" href={`/queues/${id}`} aria-current={id === selectedQueue?.id}>
            {name}
          </a>
        ))}
      </nav>
      {selectedQueue && <Reports key={selectedQueue.id} queue={selectedQueue} />}
      {isCreating && (
        <Dialog title="New queue" close={() => setCreating(false)}>
          <Form action="Create" unsent={{ key: "new-queue", subject: "New queue" }} submit={createQueue}>
            <Field label="Name" name="name" required />
          </Form>
        </Dialog>
      )}
    </div>
  );
}

async function loadReports(url: string): Promise<Report[]> {
  const pages = await fetchAllPages<{ reports: Report[]; next: string | null }>(url);
  return pages.flatMap(({ reports }) => reports);
}

function Reports({ queue }: { queue: Queue }): VNode {
  const { navigate } = useAppState();
  const url = `/api/queues/${queue.id}`;
  const { data: reports = [], refresh } = useLiveQuery(`${url}/reports?order=newest`, { on: ["queue"] }, loadReports);
  // A claim expires without a write, so the server sends no event.
  useEffect(() => {
    const [firstExpiry] = reports.flatMap(({ claim }) => claim?.expires_at ?? []).sort();
    if (!firstExpiry) return;
    const timer = setTimeout(refresh, Math.max(1000, Date.parse(firstExpiry) - Date.now()));
    return () => clearTimeout(timer);
  }, [reports]);
  const [status, setStatus] = useState<Report["status"]>("open");
  const [isFiling, setFiling] = useState(false);
  const filterByStatus = (expectedStatus: Report["status"]): Report[] =>
    reports.filter((report) => report.status === expectedStatus);
  const tabs = {
    open: `Open ${filterByStatus("open").length}`,
    resolved: `Resolved ${filterByStatus("resolved").length}`,
  };

  async function fileReport(fields: FormData): Promise<void> {
    if (!fields.get("url")) fields.delete("url");
    const clip = fields.get("clip");
    if (clip instanceof File && clip.size === 0) fields.delete("clip");
    await requestApi("POST", `${url}/reports`, fields);
    setFiling(false);
    setStatus("open");
  }

  return (
    <>
      <div class="row wrap">
        <Tabs options={tabs} value={status} onSelect={setStatus} />
        <button type="button" class="primary" onClick={() => setFiling(true)}>
          File a report
        </button>
      </div>
      {filterByStatus(status).length === 0 && (
        <EmptyState icon={ListChecks} title={`No ${status} reports`}>
          To have reports worked on, ask Pi to watch the “{queue.name}” queue.
        </EmptyState>
      )}
      {filterByStatus(status).map((report) => (
        <ReportCard key={report.id} report={report} />
      ))}
      <div class="row end">
        <ActionButton
          variant="tertiary danger"
          confirmation={`Delete “${queue.name}” with all its reports?`}
          action={() => requestApi("DELETE", url).then(() => navigate("/queues"))}
        >
          Delete queue
        </ActionButton>
      </div>
      {isFiling && (
        <Dialog title="File a report" close={() => setFiling(false)}>
          <Form
            action="File"
            unsent={{ key: `report:${queue.id}`, subject: `New report in “${queue.name}”` }}
            submit={fileReport}
          >
            <Field label="Title" name="title" required />
            <BodyField label="What went wrong" />
            <Field label="Address (optional)" name="url" />
            <label class="field">
              Screenshot (optional, PNG)
              <input type="file" name="clip" accept="image/png" />
            </label>
          </Form>
        </Dialog>
      )}
    </>
  );
}
