import { wordList } from "./arguments.ts";
import type { Dialect } from "./command.ts";

/** How a program runs other commands. */
export interface Wrapper {
  /**
   * The meaning of the arguments after the wrapper's own: a `command` (the default), words to join into a `script`, a
   * script followed by `data`, the operands of a `shell`, or `nothing` that is executed.
   */
  runs?: "command" | "script" | "data" | "shell" | "nothing";
  valueOptions?: string[];
  /** The number of operands before the command, such as a host or a duration. */
  operandCount?: number;
  /** The words that start and end a command. If `start` is present, options are ignored. */
  delimiters?: [start: RegExp, end?: RegExp];
  /** If the first remaining word is this separator, each following word is a script. */
  listSeparator?: string;
  /** Options whose value is a script. */
  scriptOptions?: string[];
  /** Options whose value names a shell, and that make the remaining words a script. */
  scriptShellOptions?: string[];
  /** Options whose value is the directory to run in. */
  directoryOptions?: string[];
  /** Options that prevent execution, such as `bash -n`. */
  noExecuteOptions?: string[];
  /** Standard input is the `script` if there is no command, or additional `arguments` unless `-I` is given. */
  input?: "script" | "arguments";
  /** The script runs in the calling shell, so a `cd` in it persists. */
  sharesShell?: true;
  dialect?: Dialect;
  subcommands?: Record<string, Wrapper>;
}

const mapNames = (names: string, wrapper: Wrapper): Record<string, Wrapper> =>
  Object.fromEntries(wordList(names).map((name) => [name, wrapper]));

const withValueOptions = (valueOptions: string, rest?: Wrapper): Wrapper => ({
  valueOptions: wordList(valueOptions),
  ...rest,
});
const withSubcommands = (subcommands: Record<string, Wrapper>): Wrapper => ({ runs: "nothing", subcommands });

const commandOption = ["-c", "--command"];
const afterDoubleDash: Wrapper = { delimiters: [/^--$/] };
const packageRunner = withValueOptions("-p --package -w --workspace", { scriptOptions: ["-c", "--call"] });

const containerWrapper = withValueOptions(
  `-e --env --env-file -u --user -w --workdir -v --volume -p --publish -l --label -h --hostname -m --memory --name
   --network --net --mount --platform --entrypoint --add-host --cap-add --cap-drop --cpus --device --dns --gpus --index
   --pull --restart --security-opt --shm-size --tmpfs --ulimit --volumes-from --detach-keys`,
  { operandCount: 1 },
);
const containerCommands = mapNames("exec run", containerWrapper);
const compose = withValueOptions(
  "-f --file -p --project-name --profile --env-file --project-directory",
  withSubcommands(containerCommands),
);

export const wrappers = new Map(
  Object.entries<Wrapper>({
    ...mapNames(
      "bash sh zsh dash ash ksh mksh fish",
      withValueOptions("-o -O --rcfile --init-file", {
        runs: "shell",
        scriptOptions: ["--command"],
        noExecuteOptions: ["-n"],
      }),
    ),
    ...mapNames("source .", { runs: "shell", sharesShell: true }),
    ...mapNames("pwsh powershell cmd", {
      runs: "script",
      delimiters: [/^(-c|--?command|\/\/?[ck])$/i],
      input: "script",
      dialect: "powershell",
    }),
    ...mapNames("invoke-expression iex", { runs: "script", input: "script", dialect: "powershell" }),
    ...mapNames(
      "su runuser",
      withValueOptions("-s -g -u", { operandCount: 2, scriptOptions: commandOption, input: "script" }),
    ),
    eval: { runs: "script", sharesShell: true },
    trap: { runs: "data" },
    watch: withValueOptions("-n --interval", { runs: "script" }),
    parallel: withValueOptions(
      "-a -j --jobs -n -N -S -I --colsep --delay --halt --joblog --results --retries --timeout",
      {
        runs: "script",
        input: "script",
        listSeparator: ":::",
      },
    ),
    tmux: withValueOptions(
      "-L -S -f",
      withSubcommands(
        mapNames(
          "new new-session neww new-window splitw split-window run run-shell send send-keys",
          withValueOptions("-e -F -n -s -t -x -y", { runs: "script", directoryOptions: ["-c"] }),
        ),
      ),
    ),
    screen: withValueOptions("-c -p -S -t"),
    ssh: withValueOptions("-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", {
      runs: "script",
      operandCount: 1,
      input: "script",
    }),
    script: { runs: "nothing", operandCount: 1, scriptOptions: commandOption },

    ...mapNames("builtin nohup setsid chronic unbuffer noglob nocorrect busybox winpty cross-env dnx", {}),
    ...mapNames(
      "sudo doas",
      withValueOptions("-u --user -g --group -h --host -p --prompt -C -R -r -T -t -U", {
        directoryOptions: ["-D", "--chdir"],
        input: "script",
      }),
    ),
    ...mapNames("timeout gtimeout", withValueOptions("-s --signal -k --kill-after", { operandCount: 1 })),
    ...mapNames("taskset chroot chrt", { operandCount: 1 }),
    ...mapNames("strace ltrace", withValueOptions("-e -o -p -s -u")),
    env: withValueOptions("-u --unset -a --argv0 -P", {
      scriptOptions: ["-S", "--split-string"],
      directoryOptions: ["-C", "--chdir"],
    }),
    command: { noExecuteOptions: ["-v", "-V"] },
    exec: withValueOptions("-a"),
    time: withValueOptions("-f --format -o --output"),
    nice: withValueOptions("-n --adjustment"),
    ionice: withValueOptions("-c --class -n --classdata"),
    stdbuf: withValueOptions("-i -o -e --input --output --error"),
    caffeinate: withValueOptions("-t -w"),
    arch: withValueOptions("-d -arch"),
    wsl: withValueOptions("-d --distribution -u --user --cd"),
    flock: withValueOptions("-w --timeout -E --conflict-exit-code", { operandCount: 1, scriptOptions: commandOption }),
    xargs: withValueOptions("-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs", {
      input: "arguments",
    }),
    find: { runs: "nothing", delimiters: [/^-(exec|ok)(dir)?$/, /^[;+]$/] },
    rtk: {
      subcommands: {
        ...mapNames("bypass proxy", {}),
        ...mapNames("err test summary", { scriptShellOptions: ["--shell"] }),
        run: withValueOptions("--shell", { scriptOptions: commandOption }),
      },
    },
    git: withValueOptions(
      "-C -c",
      withSubcommands({
        bisect: withSubcommands({ run: {} }),
        rebase: { runs: "nothing", operandCount: 2, scriptOptions: ["-x", "--exec"] },
        submodule: withSubcommands({ foreach: { runs: "script" } }),
      }),
    ),

    dotnet: { subcommands: { exec: {}, tool: withSubcommands(mapNames("run exec", {})) } },
    ...mapNames("npx pnpx bunx", packageRunner),
    ...mapNames("npm pnpm yarn", withSubcommands(mapNames("exec dlx x", packageRunner))),
    ...mapNames("uv poetry pipenv op doppler", withSubcommands({ run: afterDoubleDash })),
    ...mapNames("bundle mise aws-vault", withSubcommands({ exec: afterDoubleDash })),
    dotenv: afterDoubleDash,

    ...mapNames(
      "docker podman nerdctl",
      withValueOptions(
        "-c --context -H --host --config -l --log-level",
        withSubcommands({ ...containerCommands, container: withSubcommands(containerCommands), compose }),
      ),
    ),
    ...mapNames("docker-compose podman-compose", compose),
    ...mapNames(
      "kubectl oc",
      withValueOptions(
        "-n --namespace --context --kubeconfig --cluster --user -s --server --as",
        withSubcommands(
          mapNames(
            "exec run debug rsh",
            withValueOptions("-n --namespace -c --container", { ...afterDoubleDash, operandCount: 1 }),
          ),
        ),
      ),
    ),
  }),
);
