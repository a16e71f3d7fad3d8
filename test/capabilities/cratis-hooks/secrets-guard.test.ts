import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createGuardFixture, splitCommands } from "./support.ts";

test("blocks commands that print secrets", async () => {
  const commands = splitCommands(`
env
env | grep -i token
env | grep -v PATH
env 2>/dev/null
env > /tmp/environment
env A=1
sudo printenv
printenv GITHUB_TOKEN
printenv db_pwd
export
export -p
set
declare -x
typeset -p
kubectl get secret app -o yaml
kubectl -n shop get pods,secrets -o custom-columns=:.data
kubectl get secrets/app -o jsonpath={.data}
kubectl --request-timeout 5s get secret app -ojson
oc describe secret app
kubectl describe pod shop
kubectl get deploy shop -oyaml
kubectl get cm --output=json
kubectl get all -o yaml
kubectl get pods -o jsonpath='{.items[*]}'
kubectl get pod shop -o go-template='{{.}}'
kubectl get pod shop -o jsonpath='{.spec.containers[0].env}'
kubectl config view --raw
kubectl exec shop -- env
kubectl exec -it shop -c app -- sh -c 'cat /run/secrets/db'
docker exec app printenv
docker inspect app
docker inspect app | jq .
docker inspect app | jq '.[0].State, .[0].Config'
docker inspect app | jq '.[0].Config.Env'
docker inspect --format json app | grep Status
kubectl describe pod shop | grep -i password
kubectl describe cm shop | grep url
kubectl get deploy shop -o yaml | grep image
kubectl get pod shop -o json | jq .metadata
helm -n shop get values app
terraform output -json
terraform -chdir=infra show -json
tofu state pull
cat terraform.tfstate
podman container inspect app
docker inspect -f '{{.Config.Env}}' app
docker inspect --format '{{json .Config}}' app
docker inspect --format '{{json .}}' app
docker inspect --format json app
docker inspect -f '{{.Args}}' app
docker compose -f compose.yml config
docker --log-level warn compose --ansi never config
docker-compose config
gh auth token
gh auth status --show-token
echo "$(gh auth token)"
T=$(gh auth token); echo $T
T=$(gh auth token >&2)
gh auth token | tee /dev/stderr >/dev/null
cat .env | sort | head
diff <(cat .env) .env.example
cut -d= -f2 .env
cut -d= -f1 ~/.ssh/id_rsa
aws configure get aws_secret_access_key
aws ecr get-login-password
aws sts get-session-token
az storage account keys list -n shop
az storage account show-connection-string -n shop
dotnet user-secrets list --project Api
vault read secret/app
vault kv get -field=password secret/app
aws --profile prod secretsmanager get-secret-value --secret-id app
aws configure export-credentials
aws ssm get-parameters-by-path --path /app --with-decryption
az keyvault secret show --name app
az account get-access-token
gcloud secrets versions access latest --secret app
gcloud auth application-default print-access-token
pulumi stack output --show-secrets
cat .env > /tmp/copy
cat .env*
cd ~/.ssh; cat id_*
cat < .env
echo "$(< .env)"
head -n 3 web/.env.production
grep KEY .env
grep -v PORT .env
grep --context=2 PORT .env
grep -3 PORT .env
grep -e PORT -e KEY .env
grep '[A-Za-z]' .env
grep PORT ~/.netrc
grep -e KEY -A 2 .env
sed -n 1p .env
yq eval . ~/.kube/config
awk -F= '{print $2}' .env
jq . ~/.docker/config.json
base64 "$HOME/.ssh/id_rsa"
cd ~/.aws && cat credentials
tr '\\0' '\\n' < /proc/1/environ
while read -r line; do echo "$line"; done < .env
rtk read .env`);
  const { findMismatches } = createGuardFixture({ ".env": "A=1", ".env.example": "A=" });
  expect(await findMismatches("secrets", commands)).toEqual([]);
  const powershell = ["Get-ChildItem Env:", "Get-Content -Path web\\.env", "type $HOME\\.aws\\credentials"];
  expect(await findMismatches("secrets", powershell, "powershell")).toEqual([]);
});

test("blocks the same files for the read and grep tools as for cat", async () => {
  const { findMismatches, root } = createGuardFixture({ ".npmrc": "//example.com/:_authToken=abc" });
  symlinkSync(".env", join(root, "notes.txt"));
  const paths =
    `.env .ENV.local prod.env notes.txt ~/.kube/config prod.kubeconfig tls/key.pem a.p12 a.PFX ~/.ssh/id_ed25519
    id_rsa ~/.vault-token token.txt github_token access-token.json ~/.netrc .npmrc ~/.pgpass ~/.git-credentials
    ~/.aws/credentials ~/.docker/config.json ~/.pi/agent/auth.json /proc/1/environ /run/secrets/db
    tls/server.key .envrc ~/.config/gh/hosts.yml ~/.pi/agent/mcp-auth.json ~/.pi/agent/cratis/mcp-auth/a.json
    /var/run/secrets/kubernetes.io/serviceaccount/ca.crt`.split(/\s+/);
  expect(await findMismatches("secrets", [...paths, "@.env"], "read")).toEqual([]);
  expect(await findMismatches("secrets", paths, "grep")).toEqual([]);
  const commands = paths.map((path) => `cat ${path}`);
  expect(await findMismatches("secrets", commands)).toEqual([]);
  expect(await findMismatches("passes", [".env.example", "token.ts", "tokens.json", "id_rsa.pub"], "read")).toEqual([]);
});

test("allows calls whose output has no secret or does not reach the model", async () => {
  const { findMismatches } = createGuardFixture({
    ".env": "A=1",
    ".npmrc": "save-exact=true\n//example.com/:_authToken=${NPM_TOKEN}",
    "ca.pem": "-----BEGIN CERTIFICATE-----",
    "global.json": { sdk: {} },
  });
  const commands = splitCommands(`
export $(grep -v '^#' .env | xargs)
env $(cat .env | xargs) npm start
GH_TOKEN=$(gh auth token) npm run release
curl -H "Authorization: Bearer $(gh auth token)" https://example.com
aws ecr get-login-password | docker login -u AWS --password-stdin example.com
docker image inspect x >/dev/null
sudo docker inspect x &>/dev/null
docker inspect x | jq .State
docker inspect x | jq -r '.[0] | .State.Status, .Mounts[].Source'
docker inspect x | grep IPAddress
kubectl describe pod x | grep Image
kubectl get pods -o json | jq '.items[].spec.containers[].image'
terraform output
terraform output -json address
helm get notes app
gh secret list
kubectl get secrets -n shop
eval "$(aws configure export-credentials --format env)"
gh api repos/acme/shop/actions/secrets
printenv SSH_AUTH_SOCK
env | grep ^DOTNET
env | sort | grep -i proxy
env | cut -d= -f1
cut -d= -f1 .env
grep NODE_ENV .env
grep -nE '^(PORT|HOST)=' .env
cat .env | wc -l
cat .npmrc ca.pem
aws configure get region
cp global.json ../global.json`);
  expect(await findMismatches("passes", commands)).toEqual([]);
  const paths = ["src/i18n/global.json", ".env.d.ts", ".env.template.local"];
  expect(await findMismatches("passes", paths, "write")).toEqual([]);
});

test("allowPaths exempts matching files, but not the targets of matching links", async () => {
  const { findMismatches, root } = createGuardFixture({ "test/a.key": "" }, { options: { allowPaths: ["test/**"] } });
  symlinkSync("../.env", join(root, "test/link"));
  expect(await findMismatches("passes", ["cat test/a.key", "echo A=1 > test/.env"])).toEqual([]);
  expect(await findMismatches("secrets", ["cat test/link", "cat a.key"])).toEqual([]);
  expect(await findMismatches("write", ["test/link"], "write")).toEqual([]);
});

test("CRATIS_HOOKS_ALLOW_SECRET_READS disables the guard", async () => {
  const { findMismatches } = createGuardFixture();
  vi.stubEnv("CRATIS_HOOKS_ALLOW_SECRET_READS", "1");
  expect(await findMismatches("passes", ["env", "cat .env"])).toEqual([]);
});
