import { type Context, Hono } from "hono";
import * as v from "valibot";
import { tagIdPattern } from "../../../capabilities/clax/protocol/ids.ts";
import { type Env, requireUser } from "../http/caller.ts";
import { throwHttpError } from "../http/errors.ts";
import { parseJsonBody } from "../http/input.ts";
import { createLineSchema, createTextSchema, omitNullish, parseInput } from "../schemas.ts";
import type { Services } from "../services.ts";
import type { TagFields } from "./tags.ts";

type Dependencies = Pick<Services, "artifacts" | "tags">;

const colours = ["gray", "red", "orange", "yellow", "green", "teal", "blue", "purple", "pink", "brown"];

const nameSchema = v.pipe(
  createLineSchema(40),
  v.check((name) => !tagIdPattern.test(name.toLowerCase()), "Expected a name, not a tag ID"),
);
const fieldsSchema = v.strictObject({
  name: v.nullish(nameSchema),
  colour: v.nullish(v.string()),
  description: v.nullish(createTextSchema(200)),
});
const namesSchema = v.nullish(v.pipe(v.array(v.string()), v.maxLength(500)), []);
const tagChangesSchema = v.strictObject({ add: namesSchema, remove: namesSchema });

function readFields(c: Context<Env>): TagFields {
  const fields = omitNullish(parseJsonBody(c, fieldsSchema, "invalid_tag"));
  parseInput(v.optional(v.picklist(colours)), fields.colour, "invalid_colour", "colour");
  return fields;
}

export function createTagRoutes(services: Dependencies): Hono<Env> {
  const { tags, artifacts } = services;
  return new Hono<Env>()
    .get("/tags", (c) => {
      const counts = tags.countArtifactsByTag();
      const tagsWithCounts = tags.list().map((tag) => ({ ...tag, count: counts.get(tag.id) ?? 0 }));
      return c.json({ tags: tagsWithCounts, colours, may_manage: c.var.caller.kind !== "agent" });
    })
    .post("/tags", requireUser, (c) => {
      const { name = throwHttpError(400, "invalid_tag", "name is required to create a tag."), ...rest } = readFields(c);
      return c.json({ tag: tags.create({ name, ...rest }) }, 201);
    })
    .patch("/tags/:id", requireUser, (c) =>
      c.json({ tag: tags.save({ ...tags.get(c.req.param("id")), ...readFields(c) }) }),
    )
    .delete("/tags/:id", requireUser, (c) => {
      tags.delete(tags.get(c.req.param("id")));
      return c.body(null, 204);
    })
    .patch("/artifacts/:aid/tags", (c) => {
      const artifact = artifacts.get(c.req.param("aid"));
      const { add, remove } = parseJsonBody(c, tagChangesSchema);
      const result = tags.resolveChanges(artifact, add, remove);
      if (result.changed) artifacts.save({ ...artifact, tag_ids: result.tags.map(({ id }) => id) });
      return c.json({ artifact_id: artifact.id, ...result });
    });
}
