// The SDK records a stack trace for every promise, to answer the stack-trace query. That is a large part of what a
// step costs, and this workflow's answer would say nothing: its pending activities already show what it waits for.
Error.stackTraceLimit = 0;
