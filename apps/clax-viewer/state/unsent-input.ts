/** Persists what the user has entered in a form until it is submitted, so that it outlives the form and the tab. */
import { readStored, writeStored } from "./storage.ts";

export interface UnsentInput {
  /** The heading of the input in the inbox. */
  subject: string;
  /** The viewer path at which the form was displayed. */
  path: string;
  textByName: Record<string, string>;
  checkedOptions: string[];
}

type FormField = HTMLInputElement | HTMLTextAreaElement;

const keyPrefix = "clax-unsent:";

export function listTextFields(form: HTMLFormElement): FormField[] {
  return [...form.querySelectorAll<FormField>("textarea, input:not([type])")];
}

function listOptions(form: HTMLFormElement): HTMLInputElement[] {
  return [...form.querySelectorAll<HTMLInputElement>("input[type=radio], input[type=checkbox]")];
}

const getOptionKey = ({ name, value }: HTMLInputElement): string => `${name}=${value}`;

export function saveUnsentInput(key: string, subject: string, form: HTMLFormElement): void {
  const changedFields = listTextFields(form).filter(({ value, defaultValue }) => value !== defaultValue);
  const input: UnsentInput = {
    subject,
    path: location.pathname,
    textByName: Object.fromEntries(changedFields.map(({ name, value }) => [name, value])),
    checkedOptions: listOptions(form)
      .filter(({ checked }) => checked)
      .map(getOptionKey),
  };
  writeStored(localStorage, keyPrefix + key, changedFields.length + input.checkedOptions.length > 0 ? input : null);
}

export function restoreUnsentInput(key: string, form: HTMLFormElement): void {
  const input = readUnsentInput(key);
  if (!input) return;
  for (const field of listTextFields(form)) field.value = input.textByName[field.name] ?? field.value;
  for (const option of listOptions(form)) option.checked = input.checkedOptions.includes(getOptionKey(option));
}

function readUnsentInput(key: string): UnsentInput | null {
  return readStored(localStorage, keyPrefix + key);
}

export function getUnsentText(key: string): string {
  return Object.values(readUnsentInput(key)?.textByName ?? {})
    .join("\n")
    .trim();
}

export function discardUnsentInput(key: string): void {
  writeStored(localStorage, keyPrefix + key, null);
}

export function listUnsentInput(): (UnsentInput & { key: string; text: string })[] {
  return Object.keys(localStorage)
    .filter((storageKey) => storageKey.startsWith(keyPrefix))
    .map((storageKey) => storageKey.slice(keyPrefix.length))
    .flatMap((key) => {
      const [input, text] = [readUnsentInput(key), getUnsentText(key)];
      return input && text ? [{ ...input, key, text }] : [];
    });
}
