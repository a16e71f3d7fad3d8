import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createGuardFixture, generatedSource, splitCommands } from "./support.ts";

const files = {
  ".env": "A=1",
  ".env.example": "A=",
  ".pi/settings.json": {},
  "yarn.lock": "",
  "server.pem": "",
  "Source/Proxy.ts": generatedSource,
  "src/token/expiry.ts": "",
};

test("common shell commands pass all guards", async () => {
  const commands = splitCommands(readFileSync(new URL("common-commands.txt", import.meta.url), "utf8"));
  expect(commands.length).toBeGreaterThan(300);
  expect(await createGuardFixture(files).findMismatches("passes", commands)).toEqual([]);
});

test("common PowerShell commands pass all guards", async () => {
  const commands = splitCommands(String.raw`
Get-ChildItem -Recurse -Filter *.cs | Where-Object { $_.Length -gt 1kb } | Select-Object -First 5
Get-Content .\.env.example
Get-Content -Path Source\Proxy.ts -TotalCount 5
if (Test-Path .env) { Write-Host 'It''s there' } else { Write-Host "No .env" }
foreach ($file in Get-ChildItem .cratis) { $file.Name }
function Show-Env { param($Name) "env $Name" }
$env:NODE_ENV = 'test'; npm test 2>&1 | Out-Null
$settings = @{ token = 'x'; env = @('a', 'b') }
Add-Content -Path .gitignore -Value .env
Copy-Item -Path .\yarn.lock -Destination $env:TEMP\before.txt
Remove-Item -Recurse -Force bin, obj
Select-String -Path src\*.ts -Pattern process.env
Write-Output "cratis chronicle jobs stop 1" > notes.txt
& "C:\Program Files\Cratis\cratis.exe" chronicle observers list
try { dotnet restore } catch { exit 1 } # cat .env
Set-Content notes.md @'
 Don't run cratis chronicle jobs stop 1
 '@`);
  expect(await createGuardFixture(files).findMismatches("passes", commands, "powershell")).toEqual([]);
});
