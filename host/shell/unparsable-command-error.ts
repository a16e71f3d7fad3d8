/** An error in the model's command, not in the hook, so it is not reported to the user as a problem. */
export class UnparsableCommandError extends Error {}
