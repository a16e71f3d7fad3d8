import type { ComponentChildren, TargetedKeyboardEvent, TargetedSubmitEvent, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { listTextFields, restoreUnsentInput, saveUnsentInput } from "../state/unsent-input.ts";
import { useAction } from "./controls.tsx";
import { rewordFieldError } from "./field-errors.ts";

interface FormProps {
  /** The label of the primary submit button, which Ctrl+Enter also activates. */
  action: string;
  /** Secondary buttons. A secondary submit button is identified by its `name` in the submitted fields. */
  extraButtons?: ComponentChildren;
  class?: string;
  /** The storage key of the form's unsent input, and its heading in the inbox. */
  unsent: { key: string; subject: string };
  hasInitialFocus?: boolean;
  onEscape?: () => void;
  submit: (fields: FormData) => Promise<unknown>;
  children: ComponentChildren;
}

/** Persists its input until `submit` succeeds, so a failure, a reload or a closed dialog loses none. */
export function Form(props: FormProps): VNode {
  const { action, extraButtons, class: className = "", unsent, hasInitialFocus, onEscape, submit, children } = props;
  const [isBusy, runAction] = useAction();
  const formRef = useRef<HTMLFormElement>(null);
  const saveInput = (form: HTMLFormElement): void => saveUnsentInput(unsent.key, unsent.subject, form);
  useLayoutEffect(() => {
    if (formRef.current) restoreUnsentInput(unsent.key, formRef.current);
    const field = hasInitialFocus ? formRef.current?.querySelector("textarea") : undefined;
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }, [unsent.key]);

  function onSubmit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = event.currentTarget;
    void runAction(async () => {
      const submittedFields = listTextFields(form).map((field) => ({ field, text: field.value }));
      await submit(new FormData(form, event.submitter)).catch((error) => Promise.reject(rewordFieldError(error, form)));
      // Text that was typed during the request has not been submitted, so it stays.
      const laterInput = submittedFields.map(({ field, text }) => ({ field, text: field.value.replace(text, "") }));
      const hasFocus = form.contains(document.activeElement);
      form.reset();
      for (const { field, text } of laterInput) if (text) field.value = text;
      saveInput(form);
      if (hasFocus) submittedFields[0]?.field.focus();
    });
  }

  function onKeyDown(event: TargetedKeyboardEvent<HTMLFormElement>): void {
    if (event.isComposing) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
    if (event.key !== "Escape" || !onEscape) return;
    event.stopPropagation();
    onEscape();
  }

  return (
    <form
      ref={formRef}
      class={`stack ${className}`}
      onSubmit={onSubmit}
      onKeyDown={onKeyDown}
      onInput={(event) => saveInput(event.currentTarget)}
    >
      {children}
      <div class="row end buttons">
        {extraButtons}
        <button type="submit" class="primary" aria-busy={isBusy}>
          {action}
        </button>
      </div>
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  defaultValue?: string | null;
  required?: boolean;
}

export function Field({ label, name, defaultValue, required }: FieldProps): VNode {
  return (
    <label class="field">
      {label}
      <input name={name} defaultValue={defaultValue ?? ""} required={required} autocomplete="off" />
    </label>
  );
}

interface BodyFieldProps {
  label: string;
  placeholder?: string;
  defaultValue?: string;
}

/** The `body` field of a comment, a reply or a report. */
export function BodyField({ label, placeholder = `${label}…`, defaultValue }: BodyFieldProps): VNode {
  return (
    <textarea name="body" aria-label={label} placeholder={placeholder} defaultValue={defaultValue} rows={1} required />
  );
}
