import { type ShellCommand, wordList } from "@cratis/pi";
import { indexByProgram } from "../programs.ts";
import { isFilteredByField, isFilteredByName } from "./output-flow.ts";
import { isSecretName } from "./secret-names.ts";

/** Matches an invocation that prints secrets. All patterns are tested against lowercase text. */
export interface DisclosureRule {
  /** Must match the operands, joined by spaces. */
  operands?: RegExp;
  /** Must match one option, formatted as `name=value`. */
  requiredOption?: RegExp;
  /** Must match no option. */
  exemptOption?: RegExp;
  matchesCommand?(command: ShellCommand): boolean;
  disclosedData: string;
  remedy: string;
}

export interface DisclosingProgram {
  valueOptions?: string[];
  rules: DisclosureRule[];
}

const noOperands = /^$/;
const environmentDisclosure = {
  matchesCommand: (command: ShellCommand) => !isFilteredByName(command),
  disclosedData: "the whole environment",
  remedy: 'Print the one variable that you need, or test it with `[ -n "$NAME" ]`.',
};
const secretDisclosure = { disclosedData: "a secret's value", remedy: "List the secrets' names, or ask the user." };
const tokenDisclosure = {
  disclosedData: "an access token",
  remedy: "Let the tool sign in by itself, or ask the user.",
};
const containerDisclosure = {
  matchesCommand: (command: ShellCommand) => !isFilteredByField(command),
  disclosedData: "containers' settings with their environment",
  remedy: "Ask for the fields that you need, as with `--format '{{.State.Status}}'` or `-o jsonpath={.status}`.",
};
/** For output that has each variable on its own line, where redaction recognizes it. */
const containerListingDisclosure = {
  ...containerDisclosure,
  matchesCommand: (command: ShellCommand) => !isFilteredByField(command) && !isFilteredByName(command),
};

const workloadKindsSource =
  "all|po|pods?|deploy|deployments?|sts|statefulsets?|ds|daemonsets?|rs|replicasets?|jobs?|cj|cronjobs?|cm|configmaps?";
const createResourcePattern = (verb: string, kinds: string): RegExp =>
  new RegExp(`^${verb} (.*[ ,])?(${kinds})([ ,/.]|$)`);

/** Matches JSON or YAML output, or a template that selects the whole object, its spec, its data or an environment. */
const objectOutputPattern =
  /^(-o|--output|--template)=((json|k?yaml)$|.*(\b(env|data)\b|\{[ .@$]{0,4}\}|\.(items|spec|containers)(\[[^\]]{0,9}\])?\s?\}))/;
const containerFormatPattern =
  /^(-f|--format)=(json$|.*(\.(env|args|cmd|createcommand)\b|[ {]\.(config|spec)? ?[}|)]))/;
const inspectPattern = /^((container|image|service) )?inspect\b/;

const createComposeRule = (operands: RegExp): DisclosureRule => ({
  operands,
  exemptOption: /^(-q|--(quiet|services|volumes|networks|profiles|images|hash))=/,
  disclosedData: "the Compose file with its variables filled in",
  remedy: "Read the file itself, or add `--services` or `--quiet`.",
});
const composeOptions = "-f --file -p --project-name --profile --env-file --project-directory --ansi --progress";

export const disclosingPrograms = indexByProgram<DisclosingProgram>({
  env: { valueOptions: wordList("-u --unset -C --chdir"), rules: [{ exemptOption: /^-i=/, ...environmentDisclosure }] },
  printenv: {
    rules: [
      { operands: noOperands, ...environmentDisclosure },
      {
        ...environmentDisclosure,
        matchesCommand: ({ args }) => args.some((name) => isSecretName(name) || /conn(ection)?_?str/i.test(name)),
        disclosedData: "a variable that may hold a secret",
      },
    ],
  },
  "export set": { rules: [{ operands: noOperands, exemptOption: /^-[^p]/, ...environmentDisclosure }] },
  "declare typeset": { rules: [{ operands: noOperands, exemptOption: /^-f=/, ...environmentDisclosure }] },
  "get-childitem gci dir ls get-item": { rules: [{ operands: /^env:\/?\*?$/, ...environmentDisclosure }] },
  "kubectl oc": {
    valueOptions: wordList(`-n --namespace --context --kubeconfig --cluster --user -s --server --as -o --output
      --template -l --selector --field-selector -f --filename --sort-by --request-timeout --as-group --token -v`),
    rules: [
      {
        operands: createResourcePattern("get", "secrets?"),
        // The default table has only names and types.
        requiredOption: /^(-o|--output|--template)=(?!(name|wide)$)/,
        ...secretDisclosure,
      },
      { operands: createResourcePattern("describe", "secrets?"), ...secretDisclosure },
      { operands: createResourcePattern("describe", "cm|configmaps?"), ...containerDisclosure },
      { operands: createResourcePattern("describe", workloadKindsSource), ...containerListingDisclosure },
      {
        operands: createResourcePattern("get", workloadKindsSource),
        requiredOption: objectOutputPattern,
        ...containerDisclosure,
      },
      {
        operands: /^config view/,
        requiredOption: /^--(raw|flatten)=/,
        disclosedData: "cluster credentials",
        remedy: "Drop `--raw`.",
      },
    ],
  },
  "docker podman": {
    valueOptions: wordList(`${composeOptions} -c --context -H --host --config --log-level --format --type`),
    rules: [
      { operands: inspectPattern, exemptOption: /^(-f|--format)=/, ...containerListingDisclosure },
      { operands: inspectPattern, requiredOption: containerFormatPattern, ...containerDisclosure },
      createComposeRule(/^compose (config|convert)\b/),
    ],
  },
  "docker-compose podman-compose": {
    valueOptions: wordList(composeOptions),
    rules: [createComposeRule(/^(config|convert)\b/)],
  },
  gh: {
    valueOptions: wordList("-R --repo -X --method -H --header -f -F -q --jq --hostname"),
    rules: [
      { operands: /^auth token/, ...tokenDisclosure },
      { operands: /^auth status/, requiredOption: /^(-t|--show-token)=/, ...tokenDisclosure },
    ],
  },
  vault: { rules: [{ operands: /^(read|kv get)\b/, ...secretDisclosure }] },
  aws: {
    rules: [
      { operands: /\bget-secret-value\b/, ...secretDisclosure },
      { operands: /\bssm get-parameter/, requiredOption: /^--with-decryption=/, ...secretDisclosure },
      { operands: /\bconfigure get \S*(secret_access_key|(session|security)_token)/, ...secretDisclosure },
      { operands: /\b(export-credentials|get-login(-password)?|create-access-key)( |$)/, ...tokenDisclosure },
      { operands: /\b(get-((session|federation|authorization)-)?token|get-role-credentials)\b/, ...tokenDisclosure },
      { operands: /\bsts assume-role|\bgenerate-db-auth-token\b/, ...tokenDisclosure },
    ],
  },
  az: {
    rules: [
      { operands: /^keyvault (secret|key|certificate) (show|download)\b/, ...secretDisclosure },
      { operands: /\bget-access-token\b/, ...tokenDisclosure },
      {
        operands: /\b(keys (list|renew)|list-keys|(show|list)-connection-strings?|generate-sas)\b/,
        ...secretDisclosure,
      },
      { operands: /\b(acr credential show|credential reset|create-for-rbac)\b/, ...secretDisclosure },
      { operands: /\bconfig (appsettings|connection-string) list\b/, ...secretDisclosure },
    ],
  },
  // The shell parser lists the tool that `dotnet` runs as a command.
  "user-secrets dotnet-user-secrets": {
    valueOptions: wordList("-p --project --id -c --configuration"),
    rules: [{ operands: /^list\b/, ...secretDisclosure }],
  },
  gcloud: {
    rules: [
      { operands: /\bsecrets versions access\b/, ...secretDisclosure },
      { operands: /\bprint-(access|identity|refresh)-token\b/, ...tokenDisclosure },
    ],
  },
  helm: {
    valueOptions: wordList("-n --namespace --kube-context --kubeconfig"),
    rules: [{ operands: /^get (values|manifest|all)\b/, ...secretDisclosure }],
  },
  // These ignore `sensitive`.
  "terraform tofu": {
    rules: [
      { operands: /^state pull\b/, ...secretDisclosure },
      {
        operands: /^(output$|show\b)/,
        ...secretDisclosure,
        matchesCommand: ({ args }) => args.some((word) => /^--?json$/.test(word)),
      },
    ],
  },
  pulumi: { rules: [{ requiredOption: /^--show-secrets=(?!false)/, ...secretDisclosure }] },
});
