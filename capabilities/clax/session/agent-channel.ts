/**
 * Sets `CLAX_CHANNEL`, so that Clax attributes a `clax` command in the agent's shell to the agent and not to the user.
 * Returns a function that restores the previous value.
 */
export function setAgentChannel(): () => void {
  const previous = process.env.CLAX_CHANNEL;
  process.env.CLAX_CHANNEL = "agent";
  return () => {
    if (previous === undefined) delete process.env.CLAX_CHANNEL;
    else process.env.CLAX_CHANNEL = previous;
  };
}
