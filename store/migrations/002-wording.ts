/**
 * Release 0.1.0 would lay later masks over its own wording, and send what they were meant to hide. It commits before it
 * sends, so one of its processes that is still running sends nothing once it cannot commit.
 */
export const wording = 'alter function bridle.append rename to append_events;';
