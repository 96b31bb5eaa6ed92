export function chatCompletionStream(reply: { text: string }, tokens: { input: number; output: number }): string;
