/** Fixed bounds on input. docs/reference/limits.md states each one and what happens past it. */
export const LIMITS = {
  requestBytes: 4 * 1024 * 1024,
  messageChars: 200_000,
  metadataBytes: 16 * 1024,
  jsonDepth: 64,
  /** Of the bodies and archived histories in one export. */
  exportBytes: 200_000_000,
  queuedMessages: 100,
  importedMessages: 1000,
  /** In one request, and of each value. */
  credentials: 32,
  credentialChars: 16_384,
  outputSchemaBytes: 64 * 1024,
  jobRows: 10_000,
  jobRequestBytes: 16 * 1024 * 1024,
  /** Of all of a job's messages together. */
  jobChars: 32_000_000,
  jobConcurrency: 100,
  handOffsPerTurn: 5,
  /** How long a raise or a bulk resume waits to see whether a cap pauses its sessions again. */
  resumeWaitMs: 5000,
  schedulesPerTenant: 100,
  webhookBytes: 1024 * 1024,
  emailBytes: 30 * 1024 * 1024,
  /** Of its text, that the agent is given. */
  emailChars: 60_000,
  customerRequestBytes: 64 * 1024,
  customerMessageChars: 10_000,
  /** For each session and route. */
  customerRequestsPerMinute: 120,
  customerStreams: 10,
  callsPerReply: 64,
  /** For so long after a write from outside, the same call with no key is taken for a resend. */
  resendWindowMs: 600_000,
  modelReplyChars: 1_000_000,
  toolResultChars: 16_000_000,
  /** How much of one result the model sees at a time. */
  toolPageChars: 16_000,
  /** By one search for tools, besides those that they require. */
  toolsFound: 10,
  errorDetailChars: 2_000,
  /** An answer is a few words, but a model may think first. */
  judgeOutputTokens: 2048,
  correctionsPerTurn: 2,
  refusedRoundsInARow: 4,
  /** The same for calls from outside, which come one by one and not in replies. */
  refusedCallsInARow: 16,
  waitingCalls: 256,
  /** Until a client has made no call for this long, its calls count as one turn's for the caps and the breakers. */
  clientPauseMs: 120_000,
  scriptChars: 100_000,
  /** Calls of one script that run or wait at a time: in line, and for a reviewer. */
  scriptCallsAtOnce: 16,
  batchRows: 1000,
  /** The latest proposals of a tool that a rule is tried on, and the time that it may take on one and on all. */
  whatIfProposals: 1000,
  whatIfRuleMs: 1000,
  whatIfMs: 20_000,
  /** Of what a script returns or logs. */
  scriptOutputChars: 1_000_000,
  /** Of the files in a snapshot, before they are compressed. */
  guestFileBytes: 64 * 1024 * 1024,
  guestRequestBytes: 32 * 1024 * 1024,
  guestSnapshotBytes: 4 * 1024 * 1024,
  /** Replies of one session that break the sequence, before a person is asked. */
  sequenceViolations: 3,
  /** Attempts at a tool call that are lost with their worker, after the first, before a person is asked. */
  lostAttempts: 3,
  shortestWaitMs: 1000,
  longestWaitMs: 366 * 86_400_000,
  /** A caller that runs a turn stays through a wait this long. */
  attendedWaitMs: 60_000,
  /** Of an event's payload, as JSON. */
  eventChars: 65_536,
  /** In one session, that no wait has taken. */
  heldEvents: 100,
  eventKeptMs: 86_400_000,
  /** An event may overtake the message that leads to its wait by this much. */
  eventLeadMs: 60_000,
  identicalFailures: 3,
  identicalResults: 5,
  toolFailuresInARow: 8,
  factsPerResult: 1000,
  lessonsPerCall: 100,
  lessonChars: 20_000,
  tagsPerLesson: 2000,
  lessonTagChars: 400,
  lessonsWithinMs: 1000,
  stepsPerProcedure: 8,
  callsPerProcedureStep: 20,
  procedureChars: 4000,
  examplesPerProcedure: 50,
  exampleChars: 300,
  sureAttempts: 3,
} as const;
