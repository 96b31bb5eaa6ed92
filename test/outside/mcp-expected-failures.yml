# The suite expects a server with every optional feature. It also fails if one of these starts to pass.
server:
  # Bridle declares only the tools capability, so these methods are rightly not found. Resources and prompts would be
  # a way past the gate.
  - logging-set-level
  - completion-complete
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image

  # A result is the labelled text that the log holds. Binary content is replaced by a note.
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content

  # A tool runs on any worker, and has no line back to the client. A person is asked through a proposal.
  - tools-call-with-logging
  - tools-call-with-progress
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

  # Only a warning, that there is no Mcp-Session-Id to open several streams under. The protocol makes one optional.
  - server-sse-multiple-streams
