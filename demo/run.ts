// `npm run demo [-- word...]` runs all scenes, or those whose file names contain a word.
// With `--keep-open`, the Clax scene leaves its page open for you to comment on.
import { readdirSync } from "node:fs";
import { runScene } from "./scene.ts";

const words = process.argv.slice(2).filter((argument) => !argument.startsWith("-"));
const scenes = readdirSync(new URL("scenes", import.meta.url))
  .sort()
  .filter((file) => words.length === 0 || words.some((word) => file.includes(word)));

console.log("This is the real Pi, in temporary projects. The model is scripted: it makes fixed calls, on loopback.");
for (const file of scenes) await runScene((await import(`./scenes/${file}`)).default);
