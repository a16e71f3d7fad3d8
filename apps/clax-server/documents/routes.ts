import { type Context, Hono } from "hono";
import * as v from "valibot";
import { type Env, requireToken } from "../http/caller.ts";
import { throwHttpError } from "../http/errors.ts";
import { parseJsonBody, parseQuery } from "../http/input.ts";
import {
  booleanTextSchema,
  countSchema,
  countTextSchema,
  createNonBlankTextSchema,
  dataObjectSchema,
} from "../schemas.ts";
import type { Services } from "../services.ts";
import type { DocumentAccess } from "./documents.ts";
import { querySchema } from "./query.ts";
import { getLevelRank, type Level, parseRules } from "./rules.ts";

type Dependencies = Pick<Services, "owner" | "artifacts" | "documents">;

const documentRoute = "/artifacts/:aid/docs/:path{.+}";
const errorCode = "invalid_argument";

const path = v.string();
const if_version = v.nullish(v.pipe(countSchema, v.minValue(1)));
const lww = v.nullish(v.boolean(), false);
const writeSchema = v.strictObject({ data: dataObjectSchema, if_version, lww });
const deleteSchema = v.object({
  if_version: v.optional(v.pipe(countTextSchema, v.minValue(1))),
  lww: v.optional(booleanTextSchema),
});
const replaceSchema = v.strictObject({
  path,
  field: v.string(),
  old_str: v.pipe(v.string(), v.nonEmpty()),
  new_str: v.string(),
  replace_all: v.nullish(v.boolean(), false),
  if_version,
  lww,
});
const batchWriteSchema = v.variant("op", [
  v.strictObject({ op: v.picklist(["set", "update"]), path, data: dataObjectSchema, if_version }),
  v.strictObject({ op: v.literal("delete"), path, if_version }),
]);
const batchSchema = v.strictObject({ writes: v.pipe(v.array(batchWriteSchema), v.minLength(1), v.maxLength(50)), lww });
const leaseSchema = v.strictObject({
  path,
  holder: createNonBlankTextSchema(200),
  ttl_ms: v.nullish(countSchema, 0),
  data: v.optional(dataObjectSchema),
});
const levelOverrideSchema = v.object({ as_level: v.optional(v.picklist(["view", "interact", "admin"])) });

export function createDocumentRoutes(services: Dependencies): Hono<Env> {
  const { artifacts, documents, owner } = services;
  function resolveAccess(c: Context<Env, "/:aid">): DocumentAccess {
    const artifact = artifacts.get(c.req.param("aid"));
    const rules = parseRules(artifact.capabilities);
    const isBrowser = c.var.caller.kind === "browser";
    if (isBrowser && !rules) throwHttpError(403, "not_declared", 'The page does not declare "db" in its capabilities.');
    const callerLevel: Level = isBrowser ? "admin" : "owner";
    const { as_level = callerLevel } = parseQuery(c, levelOverrideSchema, errorCode);
    const reader = {
      level: getLevelRank(as_level) < getLevelRank(callerLevel) ? as_level : callerLevel,
      viewerId: isBrowser ? owner.viewer.public_id : null,
    };
    return { artifact_id: artifact.id, rules: rules ?? [], reader };
  }

  return (
    new Hono<Env>()
      .get("/artifacts/:aid/docs", (c) =>
        c.json(documents.query(resolveAccess(c), parseQuery(c, querySchema, errorCode))),
      )
      .get(documentRoute, (c) => c.json({ doc: documents.get(resolveAccess(c), c.req.param("path")) }))
      .put(documentRoute, (c) => {
        const { doc, existed } = documents.write(resolveAccess(c), {
          op: "set",
          path: c.req.param("path"),
          ...parseJsonBody(c, writeSchema, errorCode),
        });
        return c.json({ doc, created: !existed });
      })
      .patch(documentRoute, (c) =>
        c.json({
          doc: documents.write(resolveAccess(c), {
            op: "update",
            path: c.req.param("path"),
            ...parseJsonBody(c, writeSchema, errorCode),
          }).doc,
        }),
      )
      .delete(documentRoute, (c) =>
        c.json({
          deleted: documents.write(resolveAccess(c), {
            op: "delete",
            path: c.req.param("path"),
            ...parseQuery(c, deleteSchema, errorCode),
          }).existed,
        }),
      )
      .post("/artifacts/:aid/:_{docs:str_replace}", (c) =>
        c.json({
          doc: documents.write(resolveAccess(c), { op: "str_replace", ...parseJsonBody(c, replaceSchema, errorCode) })
            .doc,
        }),
      )
      .post("/artifacts/:aid/:_{docs:batch}", (c) => {
        const access = resolveAccess(c);
        const { writes, lww } = parseJsonBody(c, batchSchema, errorCode);
        const writeResults = documents.writeBatch(
          access,
          writes.map((write) => ({ ...write, lww })),
        );
        const results = writes.map(({ op, path }, index) => ({
          op,
          path,
          version: writeResults[index]?.doc?.version ?? null,
          deleted: op === "delete" && writeResults[index]?.existed,
        }));
        return c.json({ results });
      })
      .post("/artifacts/:aid/:_{docs:acquire}", (c) => {
        const access = resolveAccess(c);
        const { path, holder, ttl_ms, data } = parseJsonBody(c, leaseSchema, errorCode);
        return c.json(documents.acquireLease(access, path, holder, ttl_ms, data));
      })
      // Collections are implicit, so moving an artifact to another Clax needs this list.
      .get("/artifacts/:aid/:_{docs:paths}", requireToken, (c) =>
        c.json({ paths: documents.listPaths(resolveAccess(c).artifact_id) }),
      )
  );
}
