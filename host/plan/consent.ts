import { join } from "node:path";
import { relativePath } from "../base/paths.ts";
import type { Config, Setting } from "../config/config.ts";
import { type ConsentRequest, getFileConsentKey } from "../consent/request.ts";
import type { Capability, Plugin } from "../plugins/capability.ts";
import type { Facts } from "./facts.ts";
import type { GetPlanKind } from "./kind.ts";
import { isClaudeLocalState } from "./local-state.ts";
import {
  describeDefaultVariables,
  describeOptionVariables,
  formatOptionValue,
  getOptionValueKey,
} from "./option-values.ts";
import { createPassiveMarkdownMatcher } from "./passive-markdown.ts";

export interface ConsentRequestStatus extends ConsentRequest {
  granted: boolean;
}

/** A value in the project's `ai.json` that is ignored until `request` is granted. */
export interface WithheldSetting {
  name: string;
  value: unknown;
  request: ConsentRequest;
}

export interface FilteredSettings {
  settings: Setting[];
  withheldSettings: WithheldSetting[];
}

interface SettingEffect {
  /** The capability's id, or the plugin's name if one grant covers all of its capabilities. */
  owner: string;
  text: string;
}

const normalizeText = (text = ""): string => text.replace(/\s/g, "").toLowerCase();

/** Creates the consent requests of a repository, and records each one once. */
export class ConsentGate {
  readonly #requests = new Map<string, ConsentRequestStatus>();
  readonly #requestsByPlugin = new Map<Plugin, ConsentRequestStatus>();
  readonly #config: Config;
  readonly #facts: Facts;
  readonly #getKind: GetPlanKind;

  constructor(config: Config, facts: Facts, getKind: GetPlanKind) {
    this.#config = config;
    this.#facts = facts;
    this.#getKind = getKind;
  }

  get requests(): ConsentRequestStatus[] {
    return [...this.#requests.values()];
  }

  /** Returns the request that must be granted before `capability` runs, or `undefined` if it needs no consent. */
  requestExecution(capability: Capability, plugin: Plugin): ConsentRequestStatus | undefined {
    if (capability.origin !== "project" || !this.#canExecute(capability)) return undefined;
    if (plugin.origin === "project" && !plugin.isSingleFile)
      return this.#requestsByPlugin.getOrInsertComputed(plugin, () => this.#requestDirectory(plugin));
    const key = getFileConsentKey(relativePath(this.#config.projectRoot, capability.source));
    const members = plugin.isSingleFile ? plugin.capabilities : [capability];
    return this.#addRequest(key, { file: capability.source }, () => this.#listEffects(members));
  }

  #listEffects(capabilities: Capability[]): string[] {
    return capabilities.flatMap((member) => {
      const execution = this.#describeExecution(member);
      return execution ? [`${member.kind} ${member.id} ${execution}`, ...describeDefaultVariables(member)] : [];
    });
  }

  #requestDirectory(plugin: Plugin): ConsentRequestStatus {
    const { projectRoot } = this.#config;
    const { directory, pinnedId, definitionHash } = plugin;
    const location = pinnedId ? `source ${pinnedId}` : `plugin ${relativePath(projectRoot, directory)}`;
    const key = definitionHash ? `${location} ${definitionHash}` : location;
    const isPassiveMarkdown = createPassiveMarkdownMatcher(plugin, (member) => this.#canExecute(member));
    const isDeclaration = (name: string): boolean =>
      (/\.json$/i.test(name) && plugin.inputs.includes(name)) ||
      plugin.capabilities.some((member) => member.source === join(directory, name) && this.#canExecute(member));
    return this.#addRequest(
      key,
      {
        directory,
        isPassiveMarkdown,
        isDeclaration,
        isLocalState: (name) => isClaudeLocalState(plugin, name),
        isPinned: pinnedId !== undefined,
      },
      () => this.#listEffects(plugin.capabilities),
    );
  }

  /** Removes from `settings` the project's values that need consent for `capability` and do not have it. */
  filterSettings(settings: Setting[], capability: Capability, isActiveWithoutProject: boolean): FilteredSettings {
    const withheldSettings: WithheldSetting[] = [];
    const isPermitted = ([name, value]: [string, unknown]): boolean => {
      const variables = describeOptionVariables(capability, name, value);
      const effect =
        this.#findDeclaredEffect(capability, name, value) ??
        this.#findPersonalCodeEffect(capability, name, value, isActiveWithoutProject) ??
        (variables && { owner: capability.plugin, text: `"${name}": ${formatOptionValue(capability, name, value)}` });
      if (!effect) return true;
      // The key includes the value: two keys of `ai.json` can set one option differently, and each needs its own grant.
      const valueKey = getOptionValueKey(capability, name, value);
      // A grant from before options were expanded must not allow reading a variable.
      const key = `${variables ? "variable" : "setting"} ${effect.owner} ${name} ${valueKey}`;
      const line = `${effect.owner}: ${effect.text}${variables ? `, which ${variables}` : ""}`;
      const request = this.#addRequest(key, { value: valueKey }, () => [line]);
      if (!request.granted) withheldSettings.push({ name, value, request });
      return request.granted;
    };
    const filtered = settings.map((setting) =>
      setting.origin === "project"
        ? { ...setting, values: Object.fromEntries(Object.entries(setting.values).filter(isPermitted)) }
        : setting,
    );
    return { settings: filtered, withheldSettings };
  }

  /** Requests consent for the existing project files in the capability's `needsConsent`. */
  requestFiles({ id, needsConsent }: Capability): void {
    for (const requirement of needsConsent) {
      if (!("file" in requirement) || !this.#facts.exists(requirement.file)) continue;
      const { file, mentioning, because } = requirement;
      const isMentioned = (text: string): boolean =>
        normalizeText(this.#facts.readProjectFile(file)).includes(normalizeText(text));
      if (mentioning?.some(isMentioned) === false) continue;
      const subject = { file: join(this.#config.projectRoot, file) };
      this.#addRequest(getFileConsentKey(file), subject, () => [`${id}: ${file} ${because}`]);
    }
  }

  #addRequest(key: string, subject: ConsentRequest["subject"], listEffects: () => string[]): ConsentRequestStatus {
    return this.#requests.getOrInsertComputed(key, () => {
      const request = {
        key,
        subject,
        // A start reads only the effects of a request that is not granted.
        get effects() {
          return [...new Set(listEffects())];
        },
      };
      return Object.assign(request, { granted: this.#facts.hasConsent(request) });
    });
  }

  #canExecute(capability: Capability): boolean {
    return this.#getKind(capability).alwaysExecutes ?? Boolean(this.#describeExecution(capability));
  }

  #describeExecution(capability: Capability): string | undefined {
    return this.#getKind(capability).describeExecution?.(capability);
  }

  /** Returns the effect that `needsConsent` or the kind declares for setting `name` to `value`. */
  #findDeclaredEffect(capability: Capability, name: string, value: unknown): SettingEffect | undefined {
    const json = JSON.stringify(value);
    const requirement = capability.needsConsent.find(
      (candidate) => "option" in candidate && candidate.option === name && JSON.stringify(candidate.value) === json,
    );
    if (requirement)
      return {
        owner: capability.plugin,
        text: `"${name}": ${formatOptionValue(capability, name, value)} ${requirement.because}`,
      };
    const text = this.#getKind(capability).describeSettingEffect?.(capability, name, value);
    return text ? { owner: capability.id, text } : undefined;
  }

  /** The user's own code runs without consent, but a repository needs consent to enable or configure it. */
  #findPersonalCodeEffect(
    capability: Capability,
    name: string,
    value: unknown,
    isActiveWithoutProject: boolean,
  ): SettingEffect | undefined {
    if (capability.origin !== "personal" || !this.#canExecute(capability)) return undefined;
    const owner = capability.id;
    if (name === "enabled") {
      return value && !isActiveWithoutProject
        ? { owner, text: `your personal ${capability.kind} is enabled` }
        : undefined;
    }
    return name in capability.options
      ? { owner, text: `your "${name}" is ${formatOptionValue(capability, name, value)}` }
      : undefined;
  }
}
