// The runner's client command. It passes the scenario to the test process, where the client is already loaded.
import { connect } from "node:net";

const { RELAY_PORT, MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT: context = "{}" } = process.env;
connect(Number(RELAY_PORT), "127.0.0.1")
  .end(JSON.stringify({ scenario, url: process.argv[2], context: JSON.parse(context) }))
  .resume();
