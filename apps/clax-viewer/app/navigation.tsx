import { UserRound } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Viewer } from "../../../capabilities/clax/protocol/wire.ts";
import { requestApi } from "../state/api.ts";
import { useLiveQuery } from "../state/hooks.ts";
import { IconButton } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, Form } from "../ui/form.tsx";
import { ThemeButton } from "../ui/theme-button.tsx";

const sections = [
  { path: "", label: "Pages" },
  { path: "inbox", label: "Inbox" },
  { path: "queues", label: "Queues" },
];

export function Navigation({ section, openQuestionCount }: { section: string; openQuestionCount: number }): VNode {
  const [isRenaming, setRenaming] = useState(false);
  return (
    <header class="bar">
      <span class="brand">
        <img src="/_clax/icon.svg" alt="" />
        <span class="wide-only">Clax</span>
      </span>
      <nav class="tabs grow">
        {sections.map(({ path, label }) => (
          <a key={path} class="button" href={`/${path}`} aria-current={path === section && "page"}>
            {label}
            {path === "inbox" && openQuestionCount > 0 && <span class="count">{openQuestionCount}</span>}
          </a>
        ))}
      </nav>
      <IconButton icon={UserRound} label="Your name" onClick={() => setRenaming(true)} />
      <ThemeButton />
      {isRenaming && <NameDialog close={() => setRenaming(false)} />}
    </header>
  );
}

function NameDialog({ close }: { close: () => void }): VNode | null {
  const { data } = useLiveQuery<{ viewer: Viewer }>("/api/viewers/me", { on: [] });
  if (!data) return null;
  return (
    <Dialog title="Your name" close={close}>
      <Form
        action="Save"
        unsent={{ key: "name", subject: "Your name" }}
        submit={(fields) => requestApi("PUT", "/api/viewers/me", Object.fromEntries(fields)).then(close)}
      >
        <Field label="Shown on your comments" name="display_name" defaultValue={data.viewer.display_name} required />
      </Form>
    </Dialog>
  );
}
