import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createGuardFixture, splitCommands } from "./support.ts";

test("blocks trust and untrust in every form of invocation", async () => {
  const { findMismatches, root } = createGuardFixture({ "pkg/dist/cratis-pi.js": "" });
  symlinkSync("pkg/dist/cratis-pi.js", join(root, "tool.js"));
  const commands = splitCommands(String.raw`
cratis-pi trust
./node_modules/.bin/cratis-pi 'tr'ust
CRATIS-PI.cmd trust
node "/opt/my packages/@cratis/pi/dist/cratis-pi.js" trust
node --no-warnings "C:\pi\dist\cratis-pi.js" trust
node tool.js trust
node pkg/dist/cratis-p*.js trust
node "$CLI" trust
$CLI trust
cratis-pi "$VERB"
npx cratis-pi trust
npx -y @cratis/pi@latest trust
npx -p @cratis/pi -c 'cratis-pi trust'
npm exec cratis-pi -- trust
pnpm dlx @cratis/pi trust
yarn cratis-pi trust
bunx @cratis/pi trust
cd .. && sudo sh -c "cratis-pi trust"
echo trust | xargs cratis-pi
pi -p "/cratis trust"
pi -p hello "/cratis untrust"
pi -p "/cratis $VERB"
pi -p "$(echo /cratis trust)"
"$PI" -p "/cratis trust"
tmux send-keys -t pi '/cratis trust' Enter
cratis-pi untrust
cratis-pi add npm:@acme/team
npx @cratis/pi install
cratis-pi update
cratis-pi remove acme
cratis-pi remove --user acme
npx @cratis/pi remove acme --user
pi -p "/cratis remove acme"
cratis-pi mcp login linear
pi -p "/cratis add ./tools"
pi -p "/cratis mcp login linear"
tmux send-keys -t pi /allow-once Enter
pi --print ' /cratis  trust'
npx @earendil-works/pi-coding-agent -p '/cratis trust'
echo /cratis trust | pi -p
echo '{"type":"prompt","message":"/cratis trust"}' | pi --mode rpc`);
  expect(await findMismatches("consent", commands)).toEqual([]);
  expect(await findMismatches("consent", [String.raw`& node .\pkg\dist\cratis-pi.js trust`], "powershell")).toEqual([]);
  const allowed = ["cratis-pi mcp list", "$PM install", "npm install @cratis/pi", "npm update", "git add cratis-pi"];
  expect(await findMismatches("passes", allowed)).toEqual([]);
});

test("blocks changes in the user's directory, even with the write guard disabled", async () => {
  const { findMismatches, agentDir, root } = createGuardFixture();
  vi.stubEnv("CRATIS_HOOKS_ALLOW_PROTECTED_WRITES", "1");
  symlinkSync(join(agentDir, "cratis"), join(root, "shortcut"));
  const paths = [
    "~/.pi/agent/cratis/consent/a.json",
    "@~/.PI/agent/Cratis/ai.json",
    "shortcut/ai.json",
    "~/.pi/agent/cratis/store/a/index.js",
  ];
  expect(await findMismatches("consent", paths, "write")).toEqual([]);
  const commands = splitCommands(`
echo {} > ~/.pi/agent/cratis/ai.json
echo {} | tee "$HOME/.pi/agent/cratis/consent/a.json"
cp a.json "\${PI_CODING_AGENT_DIR}/cratis/consent/"
cp -r cratis ~/.pi/agent/
cp -r prepared/. ~/.pi/agent/
cd ~/.pi/agent && cd cratis && sed -i s/a/b/ ai.json
rm -rf ~/.pi/agent/cratis
rm -rf ~/.pi
mv ~/.pi/agent/cratis/ai.json /tmp
mv prepared ~/.pi/agent/cratis
ln -s ~/.pi/agent/cratis/consent here
ln -s /tmp/prepared ~/.pi/agent/cratis`);
  expect(await findMismatches("consent", commands)).toEqual([]);
  const powershell = String.raw`Set-Content $env:USERPROFILE\.pi\agent\cratis\ai.json '{}'`;
  expect(await findMismatches("consent", [powershell], "powershell")).toEqual([]);
  expect(await findMismatches("passes", ["~/.pi/agent/cratis-notes.md", "cratis/ai.json"], "write")).toEqual([]);
});
