import type { KindName } from "../../manifest/types.ts";
import type { BaseContext } from "../api/context.ts";
import type { Lifetime } from "../base/lifetime.ts";
import { expandOptions } from "../base/options.ts";
import { getFileConsentKey } from "../consent/request.ts";
import type { PlannedCapability } from "../plan/plan.ts";
import { listActiveCapabilities } from "../plan/queries.ts";
import type { Workspace } from "../plan/workspace.ts";
import type { Capability } from "../plugins/capability.ts";
import type { DebugLog } from "./debug-log.ts";
import { readMarkdownBody } from "./markdown-body.ts";
import { redactResult, runWithRedactedErrors } from "./redact-errors.ts";
import type { Reporter } from "./reporter.ts";
import { prepareReadableFile, type Skill } from "./skill-files.ts";
import type { Statistics } from "./statistics.ts";

interface SessionServices {
  env: NodeJS.ProcessEnv;
  statistics: Statistics;
  debugLog: DebugLog | undefined;
}

/** Creates the contexts that are passed to capability modules, and stores the values of their `state`. */
export class ContextFactory {
  readonly #workspace: Workspace;
  readonly #lifetime: Lifetime;
  readonly #reporter: Reporter;
  readonly #session: SessionServices;
  readonly #states = new Map<unknown, unknown>();
  readonly #activeByKind = new Map<KindName, Capability[]>();

  constructor(workspace: Workspace, lifetime: Lifetime, reporter: Reporter, session: SessionServices) {
    this.#session = session;
    this.#workspace = workspace;
    this.#lifetime = lifetime;
    this.#reporter = reporter;
  }

  /** `extra` adds or replaces members. The context's `signal` aborts with any of `signals`, or when the session ends. */
  create<Extra>(
    subject: PlannedCapability,
    extra: Extra,
    ...signals: (AbortSignal | undefined)[]
  ): BaseContext & Extra {
    const { options, capability: owner } = subject;
    const { config, plan, consent } = this.#workspace;
    const { cwd, projectRoot, agentDir } = config;
    const sessionSignal = this.#lifetime.signal;
    const progress = (message: string): void => this.#reporter.notify(redactResult(subject, message), "info");
    const { progress: showCallProgress } = extra as { progress?: (...args: unknown[]) => void };
    const context: BaseContext & Extra = {
      cwd,
      projectRoot,
      agentDir,
      env: this.#session.env,
      options: expandOptions(owner, options),
      profiles: plan.profiles,
      signal: AbortSignal.any([sessionSignal, ...signals.filter((signal) => signal !== undefined)]),
      sessionSignal,
      notify: (message, level) => void this.#reporter.notifyOnce(redactResult(subject, message), level),
      progress,
      onShutdown: (cleanup) =>
        this.#lifetime.defer(`An onShutdown callback of ${owner.id}`, () => runWithRedactedErrors(subject, cleanup)),
      capabilities: (kind) => this.#listActive(kind),
      textOf: (capability) => readMarkdownBody(capability, config, this.#findPlanned(capability)?.options),
      prepareSkillFile: (capability) => {
        const planned = this.#findPlanned(capability);
        const services = { workspace: this.#workspace, reporter: this.#reporter };
        return (planned && prepareReadableFile(planned as Skill, services)) ?? capability.file;
      },
      mayRun: (capability) => {
        const planned = this.#findPlanned(capability);
        return planned !== undefined && (!planned.consent || consent.isGranted(planned.consent));
      },
      hasConsent: (file) => {
        const request = plan.consent.find(({ key }) => key === getFileConsentKey(file));
        return request !== undefined && consent.isGranted(request);
      },
      logDecision: (id, decision) => this.#session.debugLog?.(id, redactResult(subject, decision)),
      recordDelivery: (id, chars) => {
        const { statistics, debugLog } = this.#session;
        const counters = statistics.getCapabilityCounters(id);
        counters.calls++;
        counters.chars += chars;
        statistics.getCapabilityCounters(owner.id).chars -= chars;
        debugLog?.(id, `delivered by ${owner.id}`);
      },
      // The state outlives the call that creates it, so `create` gets the session's `signal` and `progress`.
      state: <State>(create: (context: never) => State): State =>
        this.#states.getOrInsertComputed(create, () =>
          create({ ...context, signal: sessionSignal, progress } as never),
        ) as State,
      ...extra,
      ...(showCallProgress && { progress: (...args: unknown[]) => showCallProgress(...redactResult(subject, args)) }),
    };
    return context;
  }

  #findPlanned(capability: Capability): PlannedCapability | undefined {
    return this.#workspace.plan.capabilities.find((planned) => planned.capability === capability);
  }

  #listActive<Kind extends KindName>(kind: Kind): Capability<Kind>[] {
    return this.#activeByKind.getOrInsertComputed(kind, () =>
      listActiveCapabilities(this.#workspace.plan, kind),
    ) as Capability<Kind>[];
  }
}
