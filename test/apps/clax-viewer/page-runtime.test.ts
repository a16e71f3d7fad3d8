import { expect, test } from "vitest";
import { launchPlan, useBrowser, useServer } from "./support.ts";

const server = useServer();
const { openViewer } = useBrowser(server);

/** Publishes and opens a page that declares `capabilities`. */
async function openPageWithCapabilities(capabilities) {
  const id = await server.publish(launchPlan, { capabilities });
  const { page } = await openViewer(`/a/${id}`);
  return { documents: `/api/artifacts/${id}/docs`, evaluateInPage: (script) => page.locator("h1").evaluate(script) };
}

test("a page reads, writes, queries and leases its documents", async () => {
  const { documents, evaluateInPage } = await openPageWithCapabilities({
    db: { rules: [{ path: "locked", write: "owner" }] },
  });
  const results = await evaluateInPage(async () => {
    const db = await claude.use("db");
    const tasks = db.collection("tasks");
    await tasks.doc("a@1").set({ rank: 2, done: false });
    await tasks.doc("a@1").update({ note: "kept" });
    await tasks.add({ rank: 3, done: false });
    await tasks.add({ rank: 9, done: true });
    await (await tasks.add({ rank: 5, done: false })).delete();
    const getErrorCode = (action) => Promise.try(action).catch((error) => error.code ?? error.name);
    return {
      ranks: (await tasks.where("done", "==", false).orderBy("rank", "desc").get()).docs.map((doc) => doc.data().rank),
      limited: (await tasks.limit(1).get()).size,
      missing: (await db.doc("tasks/none").get()).exists,
      leases: [await db.doc("locks/l").acquire({ holder: "me" }), await db.doc("locks/l").acquire({ holder: "you" })],
      errorCodes: [
        await getErrorCode(() => db.doc("tasks")),
        await getErrorCode(() => db.doc("tasks/none").update({ rank: 1 })),
        await getErrorCode(() => db.doc("locked/x").set({})),
        await getErrorCode(() => db.artifact("another").doc("tasks/a").get()),
      ],
    };
  });

  expect(results).toMatchObject({
    ranks: [3, 2],
    limited: 1,
    missing: false,
    leases: [
      { acquired: true, holder: "me" },
      { acquired: false, expiresAt: expect.any(String) },
    ],
    errorCodes: ["TypeError", "invalid_argument", "invalid_argument", "not_granted"],
  });
  expect((await server.requestApi("GET", `${documents}/tasks/a%401`)).doc.data).toEqual({
    rank: 2,
    done: false,
    note: "kept",
  });
});

test("a page's snapshots reflect the agent's writes, and a query returns every match", async () => {
  const { documents, evaluateInPage } = await openPageWithCapabilities({ db: {} });
  await evaluateInPage(async () => {
    window.changes = [];
    const tasks = (await claude.use("db")).collection("tasks");
    tasks.onSnapshot((snapshot) =>
      changes.push(
        snapshot.docChanges().map((change) => `${change.type} ${change.doc.id} ${change.oldIndex} ${change.newIndex}`),
      ),
    );
  });
  const expectLastChanges = () => expect.poll(() => evaluateInPage(() => window.changes.at(-1)));
  const writeBatch = (...writes) => server.requestApi("POST", `${documents}:batch`, { writes, lww: true });
  const createSetWrite = (path) => ({ op: "set", path, data: {} });

  await expectLastChanges().toEqual([]);
  await writeBatch(createSetWrite("tasks/a"), createSetWrite("tasks/b"));
  await expectLastChanges().toEqual(["added a -1 0", "added b -1 1"]);
  await writeBatch({ op: "delete", path: "tasks/a" }, createSetWrite("tasks/b"));
  await expectLastChanges().toEqual(["removed a 0 -1", "modified b 1 0"]);

  for (let batch = 0; batch < 21; batch++)
    await writeBatch(...Array.from({ length: 50 }, (_, n) => createSetWrite(`many/${batch}-${n}`)));
  expect(await evaluateInPage(async () => (await (await claude.use("db")).collection("many").get()).size)).toBe(1050);
});

test("a page receives only the capabilities and user data that it declared", async () => {
  const { viewer } = await server.requestApi("PUT", "/api/viewers/me", { display_name: "The owner" });
  const readCapabilities = async () => {
    const user = await claude.use("user");
    const { name, isOwner } = await user.me();
    return { id: await user.id(), name, isOwner, db: await claude.use("db"), net: await claude.use("net") };
  };

  const { tab, page } = await openViewer("/");
  const readWithDeclaration = async (capabilities) => {
    await tab.goto(`${server.getOrigin()}/a/${await server.publish(launchPlan, { capabilities })}`);
    return page.locator("h1").evaluate(readCapabilities);
  };

  const undeclared = { id: null, name: "", isOwner: true, db: null, net: null };
  expect(await readWithDeclaration({})).toEqual(undeclared);
  expect(await readWithDeclaration({ user: {} })).toEqual({ ...undeclared, id: viewer.public_id });
  expect(await readWithDeclaration({ user: { scopes: ["profile"] } })).toMatchObject({ name: "The owner" });
});
