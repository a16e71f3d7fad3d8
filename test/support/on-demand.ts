import { call } from "@cratis/pi/testing";

/** Returns a scripted call of the on-demand tool `name` through `cratis_tools`. */
export const callOnDemand = (name: string, args: object = {}) => call("cratis_tools", { call: name, arguments: args });
