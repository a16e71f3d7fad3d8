// The script that a watchdog runs if Pi exits while a process tree is still running.
import { terminateProcessGroups } from "./terminate.ts";

const leaderPid = Number(process.argv[2]);
if (leaderPid > 1) await terminateProcessGroups(leaderPid);
