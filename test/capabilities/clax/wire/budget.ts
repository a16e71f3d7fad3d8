import type { ModelRequest } from "@cratis/pi/testing";

/** Counts the characters that Clax's tools add to a request, including all of cratis_tools. */
export const countClaxChars = ({ tools }: ModelRequest): number =>
  JSON.stringify(
    tools
      .filter(({ name }) => /^(clax_|cratis_tools$)/.test(name))
      .map((tool) => ({ type: "function", function: tool })),
  ).length;
