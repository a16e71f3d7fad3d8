import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { useAppState } from "../state/app-state.ts";

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  pressed?: boolean;
  onClick: () => void;
}

export function IconButton({ icon: Icon, label, pressed, onClick }: IconButtonProps): VNode {
  return (
    <button type="button" class="icon" aria-label={label} title={label} aria-pressed={pressed} onClick={onClick}>
      <Icon />
    </button>
  );
}

/** Runs an action and displays its error. Calls made while one is running, such as a double click, are ignored. */
export function useAction(): [isBusy: boolean, runAction: (action: () => Promise<unknown>) => Promise<void>] {
  const { runUserAction } = useAppState();
  const [isBusy, setBusy] = useState(false);
  const runAction = async (action: () => Promise<unknown>): Promise<void> => {
    if (isBusy) return;
    setBusy(true);
    await runUserAction(action);
    setBusy(false);
  };
  return [isBusy, runAction];
}

interface ActionButtonProps {
  variant?: "primary" | "tertiary" | "tertiary danger";
  /** A confirmation prompt shown before an irreversible `action`. */
  confirmation?: string;
  action: () => Promise<unknown>;
  children: ComponentChildren;
}

export function ActionButton({ variant, confirmation, action, children }: ActionButtonProps): VNode {
  const [isBusy, runAction] = useAction();
  const handleClick = (): void => {
    if (!confirmation || confirm(confirmation)) void runAction(action);
  };
  return (
    <button type="button" class={variant} aria-busy={isBusy} onClick={handleClick}>
      {children}
    </button>
  );
}

interface TabsProps<Value> {
  options: Record<Value & string, ComponentChildren>;
  value: Value;
  onSelect: (value: Value) => void;
}

export function Tabs<Value extends string>({ options, value, onSelect }: TabsProps<Value>): VNode {
  return (
    <div class="tabs grow">
      {(Object.keys(options) as Value[]).map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onSelect(option)}>
          {options[option]}
        </button>
      ))}
    </div>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  children?: ComponentChildren;
}

export function EmptyState({ icon: Icon, title, children }: EmptyStateProps): VNode {
  return (
    <div class="empty">
      <Icon />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}
