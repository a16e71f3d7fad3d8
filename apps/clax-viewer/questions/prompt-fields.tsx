import type { TargetedEvent, VNode } from "preact";
import type { Answer, Prompt } from "../../../capabilities/clax/protocol/wire.ts";

export function readAnswer(fields: FormData, { multi_select }: Prompt, index: number): Answer {
  const text = String(fields.get(`text-${index}`) ?? "").trim();
  const selected = fields.getAll(`option-${index}`).map(String);
  return { selected, text: text && (multi_select || selected.length === 0) ? text : null };
}

export function PromptFields({ prompt, index }: { prompt: Prompt; index: number }): VNode {
  const { header, question, options, multi_select, other } = prompt;
  const isFreeText = options.length === 0;

  /** A single-choice answer is either an option or free text, never both. An option disables the text, but keeps it. */
  function enforceSingleChoice({ target, currentTarget }: TargetedEvent<HTMLFieldSetElement>): void {
    if (multi_select) return;
    const checked = currentTarget.querySelector<HTMLInputElement>("input:checked");
    if (checked && target instanceof HTMLTextAreaElement) checked.checked = false;
  }

  return (
    <fieldset class="stack" onInput={enforceSingleChoice}>
      <legend>
        <span class="chip">{header}</span> {question}
      </legend>
      {options.map(({ label, description, preview, recommended }) => (
        <label key={label} class="option">
          <input type={multi_select ? "checkbox" : "radio"} name={`option-${index}`} value={label} />
          <span class="row wrap">
            <strong>{label}</strong>
            {recommended && (
              <span class="chip" data-colour="green">
                Recommended
              </span>
            )}
          </span>
          {description && <span class="muted">{description}</span>}
          {preview && <pre>{preview}</pre>}
        </label>
      ))}
      {(other || isFreeText) && (
        <textarea
          name={`text-${index}`}
          rows={1}
          aria-label={isFreeText ? "Your answer" : "Something else"}
          placeholder={isFreeText ? "Your answer…" : "Something else…"}
          required={isFreeText}
        />
      )}
    </fieldset>
  );
}
